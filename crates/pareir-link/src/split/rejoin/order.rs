//! Drops the symbols that died while other partitions might have needed them, and sorts the rest.

use std::sync::Arc;

use pareir_ir::{
    Const, ConstKind, Context, Facts, Global, GlobalId, Id, Linkage, Metadata, Module, Name, Node,
    NodeKind, Nodes, Table,
};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::split::uses::symbols_in_list;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    /// The position in the program of the symbol itself, or of the one that it comes after.
    pub(super) original: usize,
    pub(super) step: usize,
}

impl Rank {
    pub(super) const LAST: Self = Self { original: usize::MAX, step: 0 };
}

/// What the `pinned` symbols, and those that no compiler may drop, lead to.
pub(super) fn live_symbols(cx: &Context, module: &Module, pinned: Vec<GlobalId>) -> Vec<GlobalId> {
    let mut pending = pinned;
    let mut comdats = FxHashMap::<Name, Vec<GlobalId>>::default();
    for (id, global) in module.symbols() {
        let is_discardable = global.linkage.is_local()
            || matches!(global.linkage, Linkage::LinkOnce | Linkage::LinkOnceOdr)
            || global.linkage == Linkage::AvailableExternally;
        if global.is_definition() && !is_discardable {
            pending.push(id);
        }
        if let Some(comdat) = global.comdat {
            comdats.entry(comdat).or_default().push(id);
        }
    }
    let mut is_live = Table::filled(module.globals.len(), false);
    while let Some(id) = pending.pop() {
        if std::mem::replace(&mut is_live[id], true) {
            continue;
        }
        let global = &module.globals[id];
        pending.extend(module.references(cx, id));
        pending
            .extend(global.comdat.and_then(|comdat| comdats.remove(&comdat)).unwrap_or_default());
        for &(_, metadata) in &global.attachments {
            pending.extend(symbols_in_list(cx, module, metadata));
        }
        if let Some(definition) = global.definition() {
            pending.extend(definition.bindings.globals.values().iter().flatten());
        }
    }
    // Functions that LLVM declared for calls by name, such as debug intrinsics, have no slot.
    let is_kept = |&(id, global): &(GlobalId, &Global)| {
        is_live[id] || global.label.name().is_some_and(|name| cx[name].starts_with(b"llvm.dbg."))
    };
    module.symbols().filter(is_kept).map(|(id, _)| id).collect()
}

/// The module with only `symbols`, in that order. The facts in all bodies are brought up to date.
pub(super) fn keep_in_order(cx: &Context, mut module: Module, symbols: &[GlobalId]) -> Module {
    let mut new_ids = Table::filled(module.globals.len(), None);
    for (position, &id) in symbols.iter().enumerate() {
        new_ids[id] = Some(GlobalId::from_index(position));
    }
    let renumbering = Renumbering { cx, new_ids };
    let old_globals = std::mem::take(&mut module.globals).into_iter();
    let mut old_globals = Table::from_iter(old_globals.map(|(_, global)| Some(global)));
    let mut globals = Vec::from_iter(symbols.iter().filter_map(|&id| old_globals[id].take()));
    let facts: Vec<Facts> = globals.par_iter().map(|global| global.facts(cx)).collect();
    let facts = Table::from(facts);
    globals.par_iter_mut().enumerate().for_each(|(position, global)| {
        renumbering.symbol(global);
        refresh_facts(global, facts[GlobalId::from_index(position)], &facts);
    });

    let comdats = FxHashSet::from_iter(globals.iter().filter_map(|global| global.comdat));
    module.comdats.retain(|(name, _)| comdats.contains(name));
    module.globals = globals.into_iter().collect();
    module.erased.clear();
    module.use_list_orders.clear();
    for entry in module.named_metadata.iter_mut().flat_map(|(_, entries)| entries) {
        *entry = renumbering.metadata(*entry);
    }
    let nodes = module.nodes.par_iter().map(|(id, node)| (*id, renumbering.node(node)));
    module.nodes = Arc::new(Nodes::new(nodes.collect()));
    module
}

fn refresh_facts(global: &mut Global, own: Facts, facts: &Table<GlobalId, Facts>) {
    let Some(definition) = global.definition_mut() else { return };
    if definition.body.facts != own {
        definition.body = Arc::new(definition.body.with_own_facts(own));
    }
    for (slot, &symbol) in definition.bindings.globals.iter() {
        if let Some(symbol) = symbol
            && definition.body.global_slots()[slot] != facts[symbol]
        {
            Arc::make_mut(&mut definition.body).set_facts(slot, facts[symbol]);
        }
    }
}

struct Renumbering<'a> {
    cx: &'a Context,
    new_ids: Table<GlobalId, Option<GlobalId>>,
}

impl Renumbering<'_> {
    fn symbol(&self, global: &mut Global) {
        for constant in global.constants_mut() {
            *constant = self.constant(*constant).expect("what is used is live");
        }
        for (_, metadata) in &mut global.attachments {
            *metadata = self.metadata(*metadata);
        }
        if let Some(definition) = global.definition_mut() {
            let bindings = Arc::make_mut(&mut definition.bindings);
            bindings.use_list_orders.clear();
            for symbol in bindings.globals.values_mut() {
                *symbol = symbol.and_then(|id| self.new_ids[id]);
            }
            for metadata in bindings.metadata.values_mut() {
                *metadata = match (*metadata, self.metadata(*metadata)) {
                    (Metadata::Const(lost), Metadata::Null) => {
                        Metadata::Const(self.cx.poison(self.cx[lost].ty))
                    }
                    (_, renumbered) => renumbered,
                };
            }
        }
    }

    /// `None` if it mentions a symbol that is dropped.
    fn constant(&self, constant: Const) -> Option<Const> {
        let mut is_complete = true;
        let renumbered = self.cx.map_constant(constant, &mut |part| {
            let ConstKind::Global(id) = part.kind else { return None };
            is_complete &= self.new_ids[id].is_some();
            Some(self.cx.constant(part.ty, ConstKind::Global(self.new_ids[id]?)))
        });
        is_complete.then_some(renumbered)
    }

    fn metadata(&self, metadata: Metadata) -> Metadata {
        let cx = self.cx;
        match metadata {
            Metadata::Const(constant) => {
                self.constant(constant).map_or(Metadata::Null, Metadata::Const)
            }
            Metadata::Inline(node)
                if !matches!(cx[node].kind, NodeKind::Location | NodeKind::Expression) =>
            {
                Metadata::Inline(cx.intern(&self.node(&cx[node])))
            }
            _ => metadata,
        }
    }

    fn node(&self, node: &Node) -> Node {
        let mut node = node.clone();
        for field in &mut node.fields {
            field.value = self.metadata(field.value);
        }
        node
    }
}
