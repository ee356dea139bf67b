//! The symbols that something other than code and data depends on.

mod named_in_text;

use pareir_ir::{
    Context, GlobalId, GlobalKind, Linkage, Metadata, Module, Node, NodeKind, UnnamedAddr,
};
use rustc_hash::FxHashSet;

use self::named_in_text::symbols_named_in_text;
use crate::Driver;

const NODES_PER_JOB: usize = 4096;

/// Symbols that must stay as they are, under their own name: those that `llvm.used` lists, that
/// decide whether a constructor runs, that metadata other than debug information mentions, or that
/// a string may name.
pub(crate) fn pinned_symbols(
    cx: &Context,
    module: &Module,
    driver: &dyn Driver,
) -> FxHashSet<GlobalId> {
    let mut pinned = symbols_named_in_text(cx, module, driver);
    for (id, global) in module.symbols() {
        let name = global.label.name().map_or(&[][..], |name| &cx[name]);
        if matches!(name, b"llvm.used" | b"llvm.compiler.used") {
            pinned.extend(module.references(cx, id));
        } else if matches!(name, b"llvm.global_ctors" | b"llvm.global_dtors") {
            let entries = global.constants().flat_map(|list| cx[list].kind.parts());
            let keys = entries.filter_map(|&entry| cx[entry].kind.parts().get(2));
            keys.for_each(|&key| cx.collect_symbols(key, &mut pinned));
        }
    }

    let attached = module.symbols().flat_map(|(_, global)| &global.attachments).map(|it| it.1);
    let named = module.named_metadata.iter().flat_map(|(_, nodes)| nodes).copied();
    pinned.extend(mentioned_by(cx, attached.chain(named)));
    let bound = module.definitions().map(|(_, it)| it.bindings.metadata.values());
    let bound = Vec::from_iter(bound.filter(|slots| !slots.is_empty()));
    let in_code = driver.parallel_map(&bound, |slots| mentioned_by(cx, slots.iter().copied()));
    let jobs = Vec::from_iter(module.nodes.entries().chunks(NODES_PER_JOB));
    let in_nodes = driver.parallel_map(&jobs, |job| {
        let tuples = job.iter().map(|(_, node)| node).filter(|it| it.kind == NodeKind::Tuple);
        mentioned_by(cx, tuples.flat_map(Node::operands))
    });
    pinned.into_iter().chain(in_code.into_iter().chain(in_nodes).flatten()).collect()
}

fn mentioned_by(cx: &Context, metadata: impl Iterator<Item = Metadata>) -> Vec<GlobalId> {
    let mut found = Vec::new();
    metadata.for_each(|it| collect_from_tuples(cx, it, &mut found));
    found
}

/// Symbols that an alias cannot leave for another, even if they are `unnamed_addr`: the alias has
/// an address of its own, or needs their comdat to be defined in several modules.
pub(crate) fn symbols_with_a_second_name(cx: &Context, module: &Module) -> FxHashSet<GlobalId> {
    let mut found = FxHashSet::default();
    for (id, alias) in module.symbols().filter(|(_, it)| matches!(it.kind, GlobalKind::Alias(_))) {
        let is_bound = |&target: &GlobalId| {
            alias.unnamed_addr != Some(UnnamedAddr::Global)
                || (alias.linkage == Linkage::External && module.globals[target].comdat.is_some())
        };
        let mut pending = module.references(cx, id);
        pending.retain(is_bound);
        while let Some(target) = pending.pop() {
            if found.insert(target) && matches!(module.globals[target].kind, GlobalKind::Alias(_)) {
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
