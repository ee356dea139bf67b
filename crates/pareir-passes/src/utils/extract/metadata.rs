//! The metadata of the new function. Nodes that belong to one function are made anew.

use indexmap::IndexSet;
use pareir_ir::{
    Attachment, Attachments, BodyBuilder, Context, Id, Location, MdSlot, MdSlotData, Metadata,
    ModuleEditor, Name, Node, NodeKind, Nodes, Shape, Table,
};
use pareir_origins::SHARED_MARK;
use rustc_hash::FxBuildHasher;

use super::RegionCopy;
use super::lines::Lines;
use crate::utils::copies::{Home, keeps_attachment};
use crate::utils::shared_debug::{NewScopes, Root, add_loop};

/// What a slot will be bound to.
#[derive(PartialEq, Eq, Hash)]
enum Source {
    Kept(Metadata),
    /// A variable, or the location of a debug record, moved into the new subprogram.
    Moved(Metadata),
    /// The old location, and its new discriminator. With no location, the code claims no line.
    Location(Option<Metadata>, Option<u32>),
    /// The old node, and the locations and properties of the new one.
    Loop(Metadata, Vec<Metadata>),
}

pub(super) struct NewMetadata {
    /// `None` if the new function gets no debug information.
    pub(super) lines: Option<Lines>,
    slots: IndexSet<Source, FxBuildHasher>,
}

impl NewMetadata {
    pub(super) fn new(lines: Option<Lines>) -> Self {
        Self { lines, slots: IndexSet::default() }
    }

    /// Like [`Self::keep`], for what belongs to the leader's subprogram.
    pub(super) fn moved(
        &mut self,
        body: &mut BodyBuilder,
        copy: &RegionCopy,
        slot: MdSlot,
    ) -> MdSlot {
        let source = Source::Moved(copy.definition.bindings.metadata[slot]);
        self.slot(body, source, copy.body().shape(slot))
    }

    pub(super) fn keep(
        &mut self,
        body: &mut BodyBuilder,
        copy: &RegionCopy,
        slot: MdSlot,
    ) -> MdSlot {
        let source = Source::Kept(copy.definition.bindings.metadata[slot]);
        self.slot(body, source, copy.body().shape(slot))
    }

    pub(super) fn location(
        &mut self,
        body: &mut BodyBuilder,
        copies: &[RegionCopy],
        position: usize,
    ) -> Option<MdSlot> {
        let lines = self.lines.as_ref()?;
        let leader = &copies[lines.leader];
        let inst = leader.inst(position);
        if inst.location.is_none() && inst.op.call().is_none() {
            return None;
        }
        let old = inst.location.map(|slot| leader.definition.bindings.metadata[slot]);
        let discriminator = lines.description.as_ref().map(|all| all.discriminators[position]);
        Some(self.slot(body, Source::Location(old, discriminator), Shape::Opaque))
    }

    /// The attachments at `position` that are true of all copies.
    pub(super) fn attachments(
        &mut self,
        cx: &Context,
        nodes: &Nodes,
        body: &mut BodyBuilder,
        copies: &[RegionCopy],
        position: usize,
    ) -> Attachments {
        let first = &copies[0];
        // A scope starts afresh at each declaration, and those stay with the caller.
        let keeps_scopes = copies.len() == 1 && !first.interface.markers.declares_scopes;
        let home = Home::NewFunction { keeps_scopes };
        let mut kept = Vec::new();
        for &attachment in &cx[first.inst(position).attachments] {
            let kind = attachment.kind;
            let others = copies[1..].iter().map(|copy| copy.instance(position));
            if keeps_attachment(cx, home, attachment, first.instance(position), others) {
                kept.push(Attachment { kind, slot: self.keep(body, first, attachment.slot) });
            } else if &cx[kind] == b"llvm.loop"
                && let Some(old_loops) = attached_nodes(cx, copies, position, kind)
                && let Some(new_loop) = self.new_loop(cx, nodes, &old_loops)
            {
                kept.push(Attachment { kind, slot: self.slot(body, new_loop, Shape::Opaque) });
            }
        }
        if kept.is_empty() { Attachments::EMPTY } else { cx.intern(kept.as_slice()) }
    }

    /// A loop node with the properties that all of `old_loops` have, unless it would be empty.
    /// Properties that hold other nodes, such as access groups, are dropped.
    fn new_loop(&self, cx: &Context, nodes: &Nodes, old_loops: &[Metadata]) -> Option<Source> {
        // The first operand of a loop node is the node itself.
        let parts = |id| nodes.get(cx, id).into_iter().flat_map(|node| node.operands().skip(1));
        let is_flat_tuple = |node: &Node| {
            node.kind == NodeKind::Tuple
                && node.operands().all(|operand| nodes.get(cx, operand).is_none())
        };
        let is_common_property = |&part: &Metadata| {
            nodes.get(cx, part).is_some_and(is_flat_tuple)
                && old_loops.iter().all(|&other| parts(other).any(|theirs| theirs == part))
        };
        let is_location = |&part: &Metadata| Location::read(cx, nodes, part).is_some();
        let of_leader = self.lines.iter().flat_map(|lines| parts(old_loops[lines.leader]));
        let properties = parts(old_loops[0]).filter(is_common_property);
        let parts = Vec::from_iter(of_leader.filter(is_location).chain(properties));
        (!parts.is_empty()).then_some(Source::Loop(old_loops[0], parts))
    }

    fn slot(&mut self, body: &mut BodyBuilder, source: Source, shape: Shape) -> MdSlot {
        let (index, is_new) = self.slots.insert_full(source);
        if is_new {
            body.push_metadata(MdSlotData::Bound(shape));
        }
        MdSlot::from_index(index)
    }

    /// The subprogram of the function `name`, and the metadata of each slot.
    pub(super) fn add_to(
        self,
        cx: &Context,
        module: &mut ModuleEditor,
        name: Name,
    ) -> (Option<Metadata>, Table<MdSlot, Metadata>) {
        let Some(lines) = &self.lines else {
            let bound = self.slots.into_iter().map(|source| match source {
                Source::Kept(metadata) => metadata,
                Source::Loop(_, properties) => add_loop(module, properties),
                Source::Moved(_) | Source::Location(..) => unreachable!("they need a subprogram"),
            });
            return (None, bound.collect());
        };
        let description = lines.description.as_ref();
        let name = [&*cx.text(name), if description.is_some() { SHARED_MARK } else { "" }].concat();
        let first_line = Some(lines.first_line);
        let root = Root { old: lines.subprogram, name: &name, first_line, description };
        let mut scopes = NewScopes::new(cx, module, root);
        let bound = Table::from_iter(self.slots.into_iter().map(|source| match source {
            Source::Kept(metadata) => metadata,
            Source::Moved(old) => scopes.any(old),
            Source::Location(old, discriminator) => scopes.location(old, discriminator),
            Source::Loop(_, parts) => scopes.new_loop(&parts),
        }));
        (Some(scopes.subprogram), bound)
    }
}

/// The node of this `kind` that each copy has at `position`, if all have one.
fn attached_nodes(
    cx: &Context,
    copies: &[RegionCopy],
    position: usize,
    kind: Name,
) -> Option<Vec<Metadata>> {
    let node_of = |copy: &RegionCopy| {
        let attachments = &cx[copy.inst(position).attachments];
        let found = attachments.iter().find(|attachment| attachment.kind == kind)?;
        Some(copy.definition.bindings.metadata[found.slot])
    };
    copies.iter().map(node_of).collect()
}
