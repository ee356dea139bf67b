//! Copies the metadata that a partition reaches, and numbers it in order of first use.

use indexmap::IndexSet;
use pareir_ir::{
    Const, ConstKind, Context, Field, FieldKey, GlobalId, Id, Metadata, Module, Node, NodeId,
    NodeKind, Nodes,
};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::units::{Entry, LISTS, Units};

/// The program's symbols that a partition has. A symbol's position is its id in the partition.
pub(super) type Members = IndexSet<GlobalId, FxBuildHasher>;

/// `constant` in the partition's ids, or `None` if the partition lacks one of its symbols.
pub(super) fn copy_constant(cx: &Context, members: &Members, constant: Const) -> Option<Const> {
    let mut is_complete = true;
    let copy = cx.map_constant(constant, &mut |part| {
        let ConstKind::Global(id) = part.kind else { return None };
        let position = members.get_index_of(&id);
        is_complete &= position.is_some();
        Some(cx.constant(part.ty, ConstKind::Global(GlobalId::from_index(position?))))
    });
    is_complete.then_some(copy)
}

pub(super) struct MetadataCopier<'a> {
    cx: &'a Context,
    program: &'a Module,
    members: &'a Members,
    units: &'a Units,
    /// What each unit lists in this partition.
    entries: FxHashMap<Metadata, Vec<Entry>>,
    numbers: FxHashMap<Metadata, NodeId>,
    /// The operands of a node are the program's until [`Self::finish`] gets to it.
    nodes: Vec<(NodeId, Node)>,
    /// The program's units that have a copy, in the order of the copies.
    copied_units: Vec<Metadata>,
}

impl<'a> MetadataCopier<'a> {
    pub(super) fn new(
        cx: &'a Context,
        program: &'a Module,
        members: &'a Members,
        units: &'a Units,
    ) -> Self {
        Self {
            cx,
            program,
            members,
            units,
            entries: FxHashMap::default(),
            numbers: FxHashMap::default(),
            nodes: Vec::new(),
            copied_units: Vec::new(),
        }
    }

    pub(super) fn list_in_unit(&mut self, unit: Metadata, entry: Entry) {
        self.copy(unit);
        self.entries.entry(unit).or_default().push(entry);
    }

    pub(super) fn copy(&mut self, metadata: Metadata) -> Metadata {
        if let Metadata::Const(constant) = metadata {
            // LLVM too leaves a null where metadata mentioned a symbol that is gone.
            return copy_constant(self.cx, self.members, constant)
                .map_or(Metadata::Null, Metadata::Const);
        }
        if let Some(&number) = self.numbers.get(&metadata) {
            return Metadata::Node(number);
        }
        match self.program.nodes.get(self.cx, metadata) {
            None => metadata,
            Some(node)
                if node.kind == NodeKind::Expression && matches!(metadata, Metadata::Inline(_)) =>
            {
                metadata
            }
            Some(node) => {
                let number = NodeId(self.nodes.len() as u32);
                self.numbers.insert(metadata, number);
                self.nodes.push((number, node.clone()));
                if node.kind == NodeKind::CompileUnit {
                    self.copied_units.push(metadata);
                }
                Metadata::Node(number)
            }
        }
    }

    /// A new list of the program's `operands`.
    pub(super) fn copy_list(&mut self, operands: impl IntoIterator<Item = Metadata>) -> Metadata {
        let number = NodeId(self.nodes.len() as u32);
        self.nodes.push((number, Node::positional(NodeKind::Tuple, operands)));
        Metadata::Node(number)
    }

    /// Copies all that the copies so far reach. Returns the nodes, and the units among them.
    pub(super) fn finish(mut self) -> (Nodes, Vec<Metadata>) {
        let mut units = Vec::new();
        let mut position = 0;
        while let Some(&mut (number, ref mut node)) = self.nodes.get_mut(position) {
            let kind = node.kind;
            let mut fields = std::mem::take(&mut node.fields).into_vec();
            fields.retain(|field| match kind {
                // A checksum changes with every edit to its file.
                NodeKind::File => !matches!(field.key, FieldKey::Checksum | FieldKey::ChecksumKind),
                NodeKind::CompileUnit => !LISTS.contains(&field.key),
                _ => true,
            });
            for field in &mut fields {
                field.value = self.copy(field.value);
            }
            if kind == NodeKind::CompileUnit {
                fields.extend(self.copy_lists(self.copied_units[units.len()]));
                units.push(Metadata::Node(number));
            }
            self.nodes[position].1.fields = fields.into();
            position += 1;
        }
        (Nodes::new(self.nodes), units)
    }

    fn copy_lists(&mut self, unit: Metadata) -> Vec<Field> {
        let mut entries = self.entries.remove(&unit).unwrap_or_default();
        entries.extend(self.units.in_every_copy(unit));
        let copy_list = |key| {
            let listed = entries.iter().filter(|&&(list, _)| list == key).map(|&(_, node)| node);
            let listed = Vec::from_iter(listed);
            (!listed.is_empty()).then(|| Field { key, value: self.copy_list(listed) })
        };
        LISTS.into_iter().filter_map(copy_list).collect()
    }
}
