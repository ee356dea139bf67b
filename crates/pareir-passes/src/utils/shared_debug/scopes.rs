//! Copies the leader's scopes, variables and locations into a new subprogram.

use pareir_ir::{Context, FieldKey, Location, Metadata, ModuleEditor, Node, NodeKind};
use rustc_hash::FxHashMap;

use super::{Description, with_discriminator};

/// Tells a debugger that the calls are all listed, so that it can show the frames of tail calls.
const ALL_CALLS: &str = "DIFlagAllCallsDescribed";

/// The subprogram of a new function.
pub(crate) struct Root<'a> {
    /// The subprogram that it stands in for.
    pub(crate) old: Metadata,
    pub(crate) name: &'a str,
    /// Where the code begins, if it is only a part of the old function.
    pub(crate) first_line: Option<u32>,
    /// `None` if the code serves one place.
    pub(crate) description: Option<&'a Description>,
}

pub(crate) struct NewScopes<'a, 'm> {
    cx: &'a Context,
    module: &'a mut ModuleEditor<'m>,
    pub(crate) subprogram: Metadata,
    /// What stands for each old scope, variable and label. Some stand for themselves.
    copies: FxHashMap<Metadata, Metadata>,
    /// The new node for each call that was inlined.
    calls: FxHashMap<Metadata, Metadata>,
}

impl<'a, 'm> NewScopes<'a, 'm> {
    pub(crate) fn new(cx: &'a Context, module: &'a mut ModuleEditor<'m>, root: Root<'_>) -> Self {
        let mut node = subprogram_like(cx, module, root.old, root.name);
        if let Some(line) = root.first_line {
            let no_types =
                Metadata::Inline(cx.intern(&Node::positional(NodeKind::Tuple, [Metadata::Null])));
            let ty =
                Node::with_fields(NodeKind::SubroutineType, &[(FieldKey::Types, Some(no_types))]);
            node = node.with_field(FieldKey::Type, Metadata::Inline(cx.intern(&ty)));
            if node.get(FieldKey::File).is_some() {
                node = node.with_field(FieldKey::Line, Metadata::Int(line));
                node = node.with_field(FieldKey::ScopeLine, Metadata::Int(line));
            }
        }
        let mut copies = FxHashMap::default();
        if let Some(description) = root.description {
            node = node.with_field(FieldKey::Annotations, annotations(cx, module, description));
            for (old, name) in &description.renamed {
                let renamed = subprogram_like(cx, module, *old, name);
                copies.insert(*old, Metadata::Node(module.add_node(renamed)));
            }
        }
        let subprogram = Metadata::Node(module.add_node(node));
        copies.insert(root.old, subprogram);
        Self { cx, module, subprogram, copies, calls: FxHashMap::default() }
    }

    /// Without an `old` one, the code claims no line. Without a `discriminator`, it keeps its own.
    pub(crate) fn location(
        &mut self,
        old: Option<Metadata>,
        discriminator: Option<u32>,
    ) -> Metadata {
        let cx = self.cx;
        let chain = old.into_iter().flat_map(|old| Location::chain(cx, &self.module.nodes, old));
        let is_new = |&(depth, (node, _)): &(usize, (Metadata, Location))| {
            depth == 0 || !self.calls.contains_key(&node)
        };
        let chain = Vec::from_iter(chain.enumerate().take_while(is_new).map(|(_, frame)| frame));
        let Some((&(innermost, location), calls)) = chain.split_first() else {
            let scope = self.subprogram;
            return Location { line: 0, column: 0, scope, inlined_at: None }.to_metadata(cx);
        };
        for &(call, location) in calls.iter().rev() {
            let node = Node { distinct: true, ..self.moved(call, location, None) };
            self.calls.insert(call, Metadata::Node(self.module.add_node(node)));
        }
        let node = Node { distinct: false, ..self.moved(innermost, location, discriminator) };
        Metadata::Inline(cx.intern(&node))
    }

    /// What stands in the new function for `old`, which may be any metadata of the old one.
    pub(crate) fn any(&mut self, old: Metadata) -> Metadata {
        let Some(node) = self.module.nodes.get(self.cx, old) else { return old };
        match node.kind {
            NodeKind::Location => self.location(Some(old), None),
            NodeKind::LocalVariable | NodeKind::Label => self.scoped(old),
            // The first operand of a loop's node is the node itself.
            NodeKind::Tuple if node.operands().next() == Some(old) => {
                let parts = Vec::from_iter(node.operands().skip(1));
                if parts.iter().any(|&part| self.is_location(part)) {
                    self.new_loop(&parts)
                } else {
                    old
                }
            }
            _ => old,
        }
    }

    /// A node for `!llvm.loop`, with locations and properties as its `parts`.
    pub(crate) fn new_loop(&mut self, parts: &[Metadata]) -> Metadata {
        let mut parts = parts.to_vec();
        for part in &mut parts {
            if self.is_location(*part) {
                *part = self.location(Some(*part), None);
            }
        }
        add_loop(self.module, parts)
    }

    fn is_location(&self, metadata: Metadata) -> bool {
        Location::read(self.cx, &self.module.nodes, metadata).is_some()
    }

    /// The node `old`, which reads as `location`. The call at which it was inlined has its copy.
    fn moved(&mut self, old: Metadata, location: Location, discriminator: Option<u32>) -> Node {
        let scope = self.scoped(location.scope);
        let cx = self.cx;
        let nodes = &*self.module.nodes;
        let scope = discriminator.map_or(scope, |new| with_discriminator(cx, nodes, scope, new));
        let node = nodes.get(cx, old).expect("it was read").with_field(FieldKey::Scope, scope);
        match location.inlined_at.and_then(|call| self.calls.get(&call)) {
            Some(&call) => node.with_field(FieldKey::InlinedAt, call),
            None => node,
        }
    }

    /// A scope, a variable or a label gets a copy if its subprogram has one.
    fn scoped(&mut self, old: Metadata) -> Metadata {
        let scopes = Location::scopes(self.cx, &self.module.nodes, old).map(|(scope, _)| scope);
        let unknown = Vec::from_iter(scopes.take_while(|scope| !self.copies.contains_key(scope)));
        for &scope in unknown.iter().rev() {
            let node = self.module.nodes.get(self.cx, scope).expect("it was read");
            let parent = node.get(FieldKey::Scope).filter(|_| node.kind != NodeKind::Subprogram);
            let new_parent = parent.and_then(|parent| self.copies.get(&parent).copied());
            let copy = match new_parent.filter(|_| new_parent != parent) {
                Some(parent) => {
                    let copy = node.with_field(FieldKey::Scope, parent);
                    Metadata::Node(self.module.add_node(copy))
                }
                None => scope,
            };
            self.copies.insert(scope, copy);
        }
        self.copies.get(&old).copied().unwrap_or(old)
    }
}

/// A node for `!llvm.loop`.
pub(crate) fn add_loop(module: &mut ModuleEditor, parts: Vec<Metadata>) -> Metadata {
    let own = Metadata::Node(module.nodes.next_id());
    let node = Node::positional(NodeKind::Tuple, [own].into_iter().chain(parts));
    Metadata::Node(module.add_node(Node { distinct: true, ..node }))
}

/// It has no linkage name and no declaration, since tools would show those in place of `name`.
fn subprogram_like(cx: &Context, module: &ModuleEditor, old: Metadata, name: &str) -> Node {
    use FieldKey::{
        File, Flags, KeyInstructions, Line, Name, Scope, ScopeLine, SpFlags, Type, Unit,
    };
    let old = module.nodes.get(cx, old);
    let kept = |key| old?.get(key);
    let word = |text| Some(Metadata::Word(cx.name(text)));
    let lists_calls = old.is_some_and(|old| old.text(cx, Flags).contains(ALL_CALLS));
    let fields = [
        (Name, Some(Metadata::String(cx.name(name)))),
        (Scope, kept(File)),
        (File, kept(File)),
        (Line, kept(Line)),
        (Type, kept(Type)),
        (ScopeLine, kept(ScopeLine)),
        (Flags, word(ALL_CALLS).filter(|_| lists_calls)),
        (SpFlags, word("DISPFlagLocalToUnit | DISPFlagDefinition | DISPFlagOptimized")),
        (Unit, kept(Unit)),
        (KeyInstructions, kept(KeyInstructions)),
    ];
    Node { distinct: true, ..Node::with_fields(NodeKind::Subprogram, &fields) }
}

fn annotations(cx: &Context, module: &mut ModuleEditor, description: &Description) -> Metadata {
    let pair = |(name, value): (&str, String)| {
        let strings = [name, &value].map(|text| Metadata::String(cx.name(text)));
        Metadata::Inline(cx.intern(&Node::positional(NodeKind::Tuple, strings)))
    };
    let pairs = description.origins.to_annotations().into_iter().map(pair);
    Metadata::Node(module.add_node(Node::positional(NodeKind::Tuple, pairs)))
}
