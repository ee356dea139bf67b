//! The symbols that a string may name, where no use shows it.

use pareir_ir::{AttrSet, Context, Global, GlobalId, Module};
use rustc_hash::FxHashSet;

use crate::Overviews;

/// The assembler's name for a symbol may have one of these before it, depending on the target.
pub const ASSEMBLER_PREFIXES: [&[u8]; 6] = [b"", b"_", b".L", b"L", b"l_", b"L_"];

/// The symbols named by assembly, by `llvm.reloc.none`, by an attribute or a flag, or by the back end.
pub(super) fn symbols_named_in_text(
    cx: &Context,
    module: &Module,
    overviews: &Overviews,
) -> Vec<GlobalId> {
    let mut texts: FxHashSet<&[u8]> = module.assembly_lines().map(|line| &cx[line]).collect();

    let guard = module.flags(cx).find(|(key, _)| *key == b"stack-protector-guard-symbol");
    texts.extend(guard.and_then(|(_, symbol)| symbol.as_bytes(cx)));

    let mut attribute_sets = FxHashSet::<AttrSet>::default();
    for (id, _) in module.definitions() {
        texts.extend(overviews.of(id).texts.iter().map(|&text| &cx[text]));
        let function = module.globals[id].function().expect("a definition is a function");
        attribute_sets.insert(cx[function.signature].function);
    }
    for attributes in attribute_sets {
        texts.extend(attributes.named_functions(cx));
    }

    let words: FxHashSet<&[u8]> = texts.iter().flat_map(|text| text.split(ends_word)).collect();
    let longest_word = words.iter().map(|word| word.len()).max().unwrap_or(0);
    let is_named = |global: &Global| {
        let Some(name) = global.label.name().map(|name| &cx[name]) else { return false };
        // This spares most of Rust's long names six lookups.
        let starts_too_long =
            name.get(..=longest_word).is_some_and(|start| !start.iter().any(ends_word));
        (global.linkage.is_local() && is_runtime_routine(name))
            || (!starts_too_long && may_be_named(name, &words))
    };
    module.symbols().filter(|(_, global)| is_named(global)).map(|(id, _)| id).collect()
}

/// The back end calls such routines of its own accord.
pub fn is_runtime_routine(name: &[u8]) -> bool {
    matches!(name, b"memcpy" | b"memmove" | b"memset")
        || name.starts_with(b"__aeabi_")
        || name.starts_with(b"__stack_chk_")
}

/// Whether `byte` cannot be part of a word of assembly.
pub fn ends_word(byte: &u8) -> bool {
    !(byte.is_ascii_alphanumeric() || b"_.".contains(byte))
}

fn may_be_named(name: &[u8], words: &FxHashSet<&[u8]>) -> bool {
    if words.is_empty() {
        return false;
    }
    let mut spelling = Vec::new();
    ASSEMBLER_PREFIXES.iter().any(|prefix| {
        spelling.clear();
        spelling.extend_from_slice(prefix);
        spelling.extend_from_slice(name);
        spelling.split(ends_word).all(|word| word.is_empty() || words.contains(word))
    })
}
