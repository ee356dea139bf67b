//! The symbols that something other than code and data depends on.

pub(crate) mod named_in_text;

use pareir_ir::{
    Context, GlobalId, GlobalKind, Linkage, Metadata, Module, Node, NodeKind, UnnamedAddr,
};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::named_in_text::symbols_named_in_text;
use crate::Overviews;

const FUNCTIONS_PER_JOB: usize = 64;

/// Symbols that must stay as they are, under their own name: those that `llvm.used` lists, that
/// decide whether a constructor runs, that metadata other than debug information mentions, or that
/// a string may name.
pub fn pinned_symbols(cx: &Context, module: &Module, overviews: &Overviews) -> FxHashSet<GlobalId> {
    let (mentioned, (named, listed)) = rayon::join(
        || mentioned_in_metadata(cx, module),
        || (symbols_named_in_text(cx, module, overviews), listed_for_the_linker(cx, module)),
    );
    [named, listed, mentioned].into_iter().flatten().collect()
}

/// The members of `llvm.used`, and the keys of constructors and destructors.
fn listed_for_the_linker(cx: &Context, module: &Module) -> Vec<GlobalId> {
    let mut listed = Vec::new();
    for (id, global) in module.symbols() {
        let Some(name) = global.label.name() else { continue };
        match &cx[name] {
            b"llvm.used" | b"llvm.compiler.used" => listed.extend(module.references(cx, id)),
            b"llvm.global_ctors" | b"llvm.global_dtors" => {
                let entries = global.constants().flat_map(|list| cx[list].kind.parts());
                for &key in entries.filter_map(|&entry| cx[entry].kind.parts().get(2)) {
                    cx.collect_symbols(key, &mut listed);
                }
            }
            _ => {}
        }
    }
    listed
}

fn mentioned_in_metadata(cx: &Context, module: &Module) -> Vec<GlobalId> {
    let attachments = module.symbols().flat_map(|(_, global)| &global.attachments);
    let attached = attachments.map(|&(_, metadata)| metadata);
    let named = module.named_metadata.iter().flat_map(|(_, nodes)| nodes).copied();
    let mut mentioned = mentioned_by(cx, attached.chain(named));

    let in_code = module.definitions().map(|(_, definition)| definition.bindings.metadata.values());
    let in_code = Vec::from_iter(in_code.filter(|slots| !slots.is_empty()));
    mentioned.par_extend(
        in_code.par_chunks(FUNCTIONS_PER_JOB).flat_map_iter(|job| {
            mentioned_by(cx, job.iter().flat_map(|slots| slots.iter().copied()))
        }),
    );

    let tuples = module.nodes.tuples_with_constants();
    mentioned.extend(mentioned_by(cx, tuples.flat_map(Node::operands)));
    mentioned
}

fn mentioned_by(cx: &Context, roots: impl Iterator<Item = Metadata>) -> Vec<GlobalId> {
    let mut found = Vec::new();
    roots.for_each(|metadata| collect_from_tuples(cx, metadata, &mut found));
    found
}

/// Symbols that an alias cannot leave for another, even if they are `unnamed_addr`: the alias has
/// an address of its own, or needs their comdat to be defined in several modules.
pub fn symbols_with_a_second_name(cx: &Context, module: &Module) -> FxHashSet<GlobalId> {
    let mut found = FxHashSet::default();
    let is_alias = |id: GlobalId| matches!(module.globals[id].kind, GlobalKind::Alias(_));
    for (id, alias) in module.symbols().filter(|&(id, _)| is_alias(id)) {
        let is_bound = |&target: &GlobalId| {
            alias.unnamed_addr != Some(UnnamedAddr::Global)
                || (alias.linkage == Linkage::External && module.globals[target].comdat.is_some())
        };
        let mut pending = module.references(cx, id);
        pending.retain(is_bound);
        while let Some(target) = pending.pop() {
            if found.insert(target) && is_alias(target) {
                pending.extend(module.references(cx, target));
            }
        }
    }
    found
}

fn collect_from_tuples(cx: &Context, metadata: Metadata, found: &mut Vec<GlobalId>) {
    match metadata {
        Metadata::Const(constant) => cx.collect_symbols(constant, found),
        Metadata::Inline(node) if cx[node].kind == NodeKind::Tuple => {
            cx[node].operands().for_each(|operand| collect_from_tuples(cx, operand, found));
        }
        _ => {}
    }
}
