//! Joins modules into one.
//!
//! | Step | Does | Runs |
//! |---|---|---|
//! | [`types`] | Finds the structs of one layout | Once |
//! | [`linkage`], [`mover`] | Choose each symbol's definition, and take what it needs | Input by input |
//! | [`names`], [`addresses`] | Give the symbols their names and ids | Once |
//! | [`metadata`], [`flags`] | Number the nodes that are reached, one of each content | Mostly in parallel |
//! | [`rebind`] | Ties each symbol and its body to the new module | In parallel |

mod addresses;
mod alignments;
mod appending;
mod callbacks;
mod comdats;
pub(crate) mod constructors;
mod flags;
mod identity;
mod intrinsics;
mod linkage;
mod metadata;
pub(crate) mod mover;
pub(crate) mod names;
pub(crate) mod program;
mod rebind;
mod retype;
mod target;
pub(crate) mod types;

use std::fmt;
use std::sync::Arc;

use indexmap::IndexSet;
use pareir_ir::{AttrSet, Context, GlobalKind, Module};
use rayon::prelude::{IntoParallelRefMutIterator, ParallelIterator};
use rustc_hash::FxBuildHasher;

use self::addresses::Addresses;
pub(crate) use self::flags::FLAGS;
use self::metadata::NodeTable;
use self::program::Program;
use self::retype::Retyper;
use self::types::TypeMap;

pub struct Input {
    /// What messages call the module.
    pub name: String,
    pub module: Module,
}

/// What to call structs of one layout, which become one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeNames {
    /// The name in the first input that has the layout.
    First,
    /// A digest of the layout, which no edit to another type or input can change. With typed
    /// pointers, the digest depends on the other structs too.
    ByLayout,
}

pub struct Merged {
    pub module: Module,
    pub warnings: Vec<String>,
}

/// Why the inputs cannot be one program. It names the inputs and the symbol or flag at fault.
#[derive(Clone, Debug)]
pub struct MergeError(pub String);

impl fmt::Display for MergeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for MergeError {}

/// Joins `inputs` by the rules of `llvm-link`. A local, `linkonce` or `available_externally`
/// definition is left out unless its own input or an earlier one uses it.
pub fn merge(cx: &Context, mut inputs: Vec<Input>, names: TypeNames) -> Result<Merged, MergeError> {
    let _span = tracing::info_span!("merge").entered();
    let types = TypeMap::new(cx, &inputs, names);
    let mut program = Program::new(cx, &types, &mut inputs);
    for (input, Input { module, .. }) in inputs.iter_mut().enumerate() {
        let choice = linkage::choose(&mut program, input, module)?;
        mover::take(&mut program, input, module, choice)?;
    }
    assemble(program, inputs, "merged")
}

/// Makes a module of the symbols that `program` took from `inputs`.
pub(crate) fn assemble(
    mut program: Program,
    mut inputs: Vec<Input>,
    source_filename: &str,
) -> Result<Merged, MergeError> {
    let cx = program.cx;
    let types = program.types;
    let mut warnings = Vec::new();
    let mut module = target::header(cx, &inputs, types.has_typed_pointers, &mut warnings);
    module.source_filename = Some(cx.name(source_filename));
    module.types = types.structs.clone();
    module.comdats = program.comdats_in_use();
    module.attribute_groups = attribute_groups(cx, types, &inputs);
    let rewrites = rebind::Rewrites::of(cx, types, &inputs)?;
    // The program now holds the only reference to each body, which can so be changed in place.
    inputs.par_iter_mut().for_each(|input| input.module.globals = Default::default());

    program.sort();
    names::assign(&mut program, &inputs, &mut warnings);
    let addresses = Addresses::new(&mut program, &cx[module.target]);
    let mut table = NodeTable::new(&addresses, &inputs);
    let lists = table.named_lists(&mut warnings)?;
    table.reach_from(&program.symbols);
    module.nodes = Arc::new(table.nodes());
    module.named_metadata = lists;

    rebind::fill(&mut module, program.symbols, &table, &rewrites);
    inputs.par_iter_mut().for_each(|input| input.module.nodes = Arc::default());
    check_aliases(cx, &module)?;
    Ok(Merged { module, warnings })
}

fn attribute_groups(cx: &Context, types: &TypeMap, inputs: &[Input]) -> Vec<(u32, AttrSet)> {
    let mut retyper = Retyper::new(cx, types);
    let groups = inputs.iter().flat_map(|input| &input.module.attribute_groups);
    let sets: IndexSet<AttrSet, FxBuildHasher> =
        groups.map(|&(_, set)| retyper.attributes(set)).collect();
    (0..).zip(sets).collect()
}

/// An alias follows its target to another input's definition, which may not suit it.
fn check_aliases(cx: &Context, module: &Module) -> Result<(), MergeError> {
    for (id, global) in module.symbols() {
        if !matches!(global.kind, GlobalKind::Alias(_) | GlobalKind::IFunc(_)) {
            continue;
        }
        for target in module.references(cx, id) {
            let target = &module.globals[target];
            if !target.is_definition() {
                return Err(MergeError(format!(
                    "`@{}` stands for `@{}`, whose definition was discarded with its comdat",
                    global.label.text(cx),
                    target.label.text(cx),
                )));
            }
        }
    }
    Ok(())
}
