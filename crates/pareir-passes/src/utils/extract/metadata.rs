//! The metadata of the new function. Nodes that belong to one function are made anew.

use indexmap::IndexSet;
use pareir_ir::{
    Attachment, Attachments, BodyBuilder, Context, Field, FieldKey, Id, Location, MAX_NESTING,
    MdSlot, MdSlotData, Metadata, Module, ModuleEditor, Name, Node, NodeKind, Nodes, Shape, Table,
};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::RegionCopy;
use crate::utils::copies::{Home, keeps_attachment};

/// What a slot will be bound to.
#[derive(PartialEq, Eq, Hash)]
enum Source {
    Kept(Metadata),
    /// The old location, moved into the new subprogram. With `None`, the code claims no line.
    Location(Option<Metadata>),
    Loop {
        old: Metadata,
        locations: Vec<Metadata>,
        properties: Vec<Metadata>,
    },
}

pub(super) struct NewMetadata {
    /// The subprogram after which the new one is modelled.
    parent: Option<Node>,
    /// The line at which the code starts. Code that serves several places has no lines.
    line: Option<u32>,
    slots: IndexSet<Source, FxBuildHasher>,
}

impl NewMetadata {
    pub(super) fn new(cx: &Context, module: &Module, copies: &[RegionCopy]) -> Self {
        let subprogram = |copy: &RegionCopy| {
            let attachments = &module.globals[copy.function].attachments;
            let &(_, node) = attachments.iter().find(|&&(kind, _)| &cx[kind] == b"dbg")?;
            module.nodes.get(cx, node)
        };
        // Between two subprograms a call must have a location.
        let can_call =
            |copy: &RegionCopy| copy.interface.location.is_some() || subprogram(copy).is_none();
        let parent = copies.iter().find_map(subprogram).filter(|_| copies.iter().all(can_call));
        let line = match (copies, parent) {
            ([only], Some(_)) => only.interface.location.map(|slot| {
                let chain =
                    inlined_chain(cx, &module.nodes, only.definition.bindings.metadata[slot]);
                chain.last().map_or(0, |(_, outermost)| outermost.line)
            }),
            _ => None,
        };
        Self { parent: parent.cloned(), line, slots: IndexSet::default() }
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
        let inst = copies[0].inst(position);
        let bindings = &copies[0].definition.bindings;
        if self.parent.is_none() || (inst.location.is_none() && inst.op.call().is_none()) {
            return None;
        }
        let old = self.line.and(inst.location).map(|slot| bindings.metadata[slot]);
        Some(self.slot(body, Source::Location(old), Shape::Opaque))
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
        let is_location =
            |&part: &Metadata| self.line.is_some() && Location::read(cx, nodes, part).is_some();
        let old = old_loops[0];
        let locations: Vec<_> = parts(old).filter(is_location).collect();
        let properties: Vec<_> = parts(old).filter(is_common_property).collect();
        let is_empty = locations.is_empty() && properties.is_empty();
        (!is_empty).then_some(Source::Loop { old, locations, properties })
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
        let file = self.parent.as_ref().and_then(|parent| parent.get(FieldKey::File));
        let node = self.parent.map(|parent| subprogram(cx, &parent, name, self.line.unwrap_or(0)));
        let subprogram = node.map(|node| Metadata::Node(module.add_node(node)));
        let mut scopes = Scopes { cx, module, subprogram, file, calls: FxHashMap::default() };
        let bound = self.slots.into_iter().map(|source| match source {
            Source::Kept(metadata) => metadata,
            Source::Location(old) => scopes.rescope(old),
            Source::Loop { locations, properties, .. } => {
                let mut parts: Vec<_> =
                    locations.iter().map(|&old| scopes.rescope(Some(old))).collect();
                parts.insert(0, Metadata::Node(scopes.module.nodes.next_id()));
                let node = Node::positional(NodeKind::Tuple, parts.into_iter().chain(properties));
                Metadata::Node(scopes.module.add_node(Node { distinct: true, ..node }))
            }
        });
        (subprogram, bound.collect())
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

fn debug_node(kind: NodeKind, fields: &[(FieldKey, Option<Metadata>)]) -> Node {
    let fields = fields.iter().filter_map(|&(key, value)| Some(Field { key, value: value? }));
    Node { kind, distinct: false, fields: fields.collect() }
}

fn subprogram(cx: &Context, parent: &Node, name: Name, line: u32) -> Node {
    use FieldKey::*;
    let inline = |node: Node| Some(Metadata::Inline(cx.intern(&node)));
    let word = |text| Some(Metadata::Word(cx.name(text)));
    let no_types = inline(Node::positional(NodeKind::Tuple, [Metadata::Null]));
    let line = parent.get(File).map(|_| Metadata::Int(line));
    let fields = [
        (Name, Some(Metadata::String(name))),
        (Scope, parent.get(File)),
        (File, parent.get(File)),
        (Line, line),
        (Type, inline(debug_node(NodeKind::SubroutineType, &[(Types, no_types)]))),
        (ScopeLine, line),
        (Flags, word("DIFlagArtificial")),
        (SpFlags, word("DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized")),
        (Unit, parent.get(Unit)),
    ];
    Node { distinct: true, ..debug_node(NodeKind::Subprogram, &fields) }
}

/// A location, then the calls at which it was inlined.
fn inlined_chain<'a>(
    cx: &'a Context,
    nodes: &'a Nodes,
    start: Metadata,
) -> impl Iterator<Item = (Metadata, Location)> + 'a {
    let read = move |node| Some((node, Location::read(cx, nodes, node)?));
    // A longer chain must be a cycle.
    let longest = nodes.count() + MAX_NESTING as usize;
    std::iter::successors(read(start), move |(_, location)| read(location.inlined_at?))
        .take(longest)
}

/// Moves locations into the new subprogram.
struct Scopes<'a, 'm> {
    cx: &'a Context,
    module: &'a mut ModuleEditor<'m>,
    subprogram: Option<Metadata>,
    file: Option<Metadata>,
    /// The new node for each call that was inlined.
    calls: FxHashMap<Metadata, Metadata>,
}

impl Scopes<'_, '_> {
    fn rescope(&mut self, old: Option<Metadata>) -> Metadata {
        let cx = self.cx;
        let scope = self.subprogram.expect("only a subprogram has locations");
        let chain = old.into_iter().flat_map(|old| inlined_chain(cx, &self.module.nodes, old));
        let chain: Vec<_> = chain.take_while(|(node, _)| !self.calls.contains_key(node)).collect();
        let mut new = old.and_then(|old| self.calls.get(&old).copied());
        for (depth, &(node, mut location)) in chain.iter().enumerate().rev() {
            match location.inlined_at.and_then(|call| self.calls.get(&call)) {
                Some(&call) => location.inlined_at = Some(call),
                None => {
                    location.scope = self.scope_like(location.scope, scope);
                    location.inlined_at = None;
                }
            }
            new = Some(location.to_metadata(cx));
            if let Some(Metadata::Inline(call)) = new.filter(|_| depth > 0) {
                let call = self.module.add_node(Node { distinct: true, ..cx[call].clone() });
                self.calls.insert(node, Metadata::Node(call));
            }
        }
        new.unwrap_or_else(|| {
            Location { line: 0, column: 0, scope, inlined_at: None }.to_metadata(cx)
        })
    }

    /// The new subprogram, seen from the file of the scope `old`.
    fn scope_like(&self, old: Metadata, subprogram: Metadata) -> Metadata {
        use FieldKey::*;
        let file = self.module.nodes.get(self.cx, old).and_then(|scope| scope.get(File));
        if file.is_none() || file == self.file {
            return subprogram;
        }
        let fields =
            [(Scope, Some(subprogram)), (File, file), (Discriminator, Some(Metadata::Int(0)))];
        Metadata::Inline(self.cx.intern(&debug_node(NodeKind::LexicalBlockFile, &fields)))
    }
}
