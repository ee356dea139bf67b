//! Names the locals of the merged module.
//!
//! The first local of a name keeps it, as in LLVM, since a linker script can place a function by
//! the name of its section. Any other gets a suffix that depends on its own input alone, so an
//! edit to one file renames nothing in another.

use pareir_ir::{Context, Label, Module, Name};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::Input;
use super::program::{Program, Symbol};
use crate::assembly::AssemblyNames;

pub(super) fn assign(program: &mut Program, inputs: &[Input], warnings: &mut Vec<String>) {
    let cx = program.cx;
    let assembly: Vec<AssemblyNames> =
        inputs.iter().map(|input| AssemblyNames::of(cx, &input.module)).collect();
    let is_in_assembly = |symbol: &Symbol, name: Name| assembly[symbol.input].mentions(&cx[name]);

    let mut locals: Vec<(&mut Symbol, Name)> = Vec::new();
    let mut next_number = 0;
    for symbol in program.symbols.iter_mut().filter(|symbol| !symbol.is_erased) {
        match symbol.global.label {
            Label::Name(name) if symbol.global.linkage.is_local() => locals.push((symbol, name)),
            Label::Name(_) => {}
            Label::Number(_) => {
                symbol.global.label = Label::Number(next_number);
                next_number += 1;
            }
        }
    }
    // Assembly cannot follow a new name, so a local that it mentions has the first claim.
    locals.sort_by_cached_key(|(symbol, name)| (!is_in_assembly(symbol, *name), symbol.place));

    let mut taken: FxHashSet<Name> = std::mem::take(&mut program.reserved);
    taken.extend(program.by_name.keys());
    locals.retain(|&(_, name)| !taken.insert(name));

    let mut last_ordinals = FxHashMap::<Name, u32>::default();
    for (symbol, name) in locals {
        let input = &inputs[symbol.input];
        let suffix = suffix_for_locals(cx, &input.module);
        let stem = cx.name([&cx[name], suffix.as_bytes()].concat());
        let mut new_name = stem;
        while !taken.insert(new_name) {
            let ordinal = last_ordinals.entry(stem).or_default();
            *ordinal += 1;
            new_name = cx.name([&cx[stem], format!(".{ordinal}").as_bytes()].concat());
        }
        symbol.global.label = Label::Name(new_name);
        if is_in_assembly(symbol, name) {
            warnings.push(format!(
                "the module assembly of {} mentions its local `@{}`, which is renamed because \
                 another symbol has that name",
                input.name,
                cx.text(name),
            ));
        }
    }
}

/// What a local of `module` gets behind its name if that is taken. Demanglers accept decimal digits.
pub fn suffix_for_locals(cx: &Context, module: &Module) -> String {
    let file = module.source_filename.map_or(&[][..], |file| &cx[file]);
    format!(".{}", xxh3_64(file) as u32)
}
