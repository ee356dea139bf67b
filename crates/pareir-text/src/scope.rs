//! The names that a module defines.

use pareir_ir::{AttrSet, Context, GlobalId, Label, Module, Name, NodeId, Shapes, Type, TypeData};
use rustc_hash::{FxHashMap, FxHashSet};

/// What single functions of one module are read and printed against.
pub struct Scope {
    pub(crate) names: Names,
    pub(crate) shapes: Shapes,
    pub(crate) group_numbers: GroupNumbers,
}

#[derive(Default)]
pub(crate) struct Names {
    pub(crate) symbols: FxHashMap<Label, GlobalId>,
    pub(crate) types: FxHashMap<Label, Type>,
    pub(crate) comdats: FxHashSet<Name>,
    pub(crate) attribute_groups: FxHashMap<u32, AttrSet>,
    /// The numbers of the module's metadata nodes, sorted.
    pub(crate) nodes: Vec<NodeId>,
}

pub(crate) type GroupNumbers = FxHashMap<AttrSet, u32>;

/// The number of each group's set. Where two groups are equal, the first one is used.
pub(crate) fn group_numbers(groups: &[(u32, AttrSet)]) -> GroupNumbers {
    groups.iter().rev().map(|&(number, set)| (set, number)).collect()
}

impl Scope {
    pub fn new(cx: &Context, module: &Module) -> Self {
        let labelled = |&ty: &Type| match &cx[ty] {
            TypeData::Named(named) => Some((named.label, ty)),
            _ => None,
        };
        let names = Names {
            symbols: module.symbols().map(|(id, global)| (global.label, id)).collect(),
            types: module.types.iter().filter_map(labelled).collect(),
            comdats: module.comdats.iter().map(|&(name, _)| name).collect(),
            attribute_groups: module.attribute_groups.iter().copied().collect(),
            nodes: module.nodes.iter().map(|&(id, _)| id).collect(),
        };
        let group_numbers = group_numbers(&module.attribute_groups);
        Self { names, shapes: Shapes::new(&module.nodes), group_numbers }
    }

    pub fn symbol(&self, label: Label) -> Option<GlobalId> {
        self.names.symbols.get(&label).copied()
    }
}

impl Names {
    #[inline]
    pub(crate) fn has_node(&self, id: NodeId) -> bool {
        match self.nodes.last() {
            Some(&last) if last.0 as usize + 1 == self.nodes.len() => id <= last,
            _ => self.nodes.binary_search(&id).is_ok(),
        }
    }
}
