//! Source locations.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Context, FieldKey, MAX_NESTING, Metadata, Name, Node, NodeKind, Nodes};

/// A `DILocation`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub line: u32,
    pub column: u32,
    pub scope: Metadata,
    pub inlined_at: Option<Metadata>,
}

impl Location {
    pub fn read(cx: &Context, nodes: &Nodes, metadata: Metadata) -> Option<Self> {
        let node = nodes.get(cx, metadata).filter(|node| node.kind == NodeKind::Location)?;
        Some(Self {
            line: node.number(FieldKey::Line),
            column: node.number(FieldKey::Column),
            scope: node.get(FieldKey::Scope)?,
            inlined_at: node.get(FieldKey::InlinedAt),
        })
    }

    pub fn to_metadata(self, cx: &Context) -> Metadata {
        let fields = [
            (FieldKey::Line, Some(Metadata::Int(self.line))),
            (FieldKey::Column, (self.column != 0).then_some(Metadata::Int(self.column))),
            (FieldKey::Scope, Some(self.scope)),
            (FieldKey::InlinedAt, self.inlined_at),
        ];
        Metadata::Inline(cx.intern(&Node::with_fields(NodeKind::Location, &fields)))
    }

    /// The location `start`, then the calls at which it was inlined. Each comes with its node.
    pub fn chain<'a>(
        cx: &'a Context,
        nodes: &'a Nodes,
        start: Metadata,
    ) -> impl Iterator<Item = (Metadata, Self)> + 'a {
        let read = move |node| Some((node, Self::read(cx, nodes, node)?));
        std::iter::successors(read(start), move |(_, location)| read(location.inlined_at?))
            .take(longest_path(nodes))
    }

    /// The scope `innermost`, then those around it, up to its subprogram.
    pub fn scopes<'a>(
        cx: &'a Context,
        nodes: &'a Nodes,
        innermost: Metadata,
    ) -> impl Iterator<Item = (Metadata, &'a Node)> + 'a {
        let read = move |scope| Some((scope, nodes.get(cx, scope)?));
        let outer = move |&(_, node): &(Metadata, &Node)| {
            read(node.get(FieldKey::Scope).filter(|_| node.kind != NodeKind::Subprogram)?)
        };
        std::iter::successors(read(innermost), outer).take(longest_path(nodes))
    }

    /// The subprogram that the location is written in.
    pub fn subprogram<'a>(self, cx: &'a Context, nodes: &'a Nodes) -> Option<(Metadata, &'a Node)> {
        Self::scopes(cx, nodes, self.scope).find(|(_, node)| node.kind == NodeKind::Subprogram)
    }

    /// The `DIFile` that the line is counted in.
    pub fn file<'a>(self, cx: &'a Context, nodes: &'a Nodes) -> Option<&'a Node> {
        nodes.get(cx, nodes.get(cx, self.scope)?.get(FieldKey::File)?)
    }

    pub fn file_name(self, cx: &Context, nodes: &Nodes) -> Option<Name> {
        match self.file(cx, nodes)?.get(FieldKey::Filename)? {
            Metadata::String(name) => Some(name),
            _ => None,
        }
    }

    /// The location of code that serves both: their innermost common scope, with the line and
    /// column where they agree and zero where they do not.
    pub fn merge(self, other: Self, cx: &Context, nodes: &Nodes) -> Self {
        let ours: FxHashMap<_, _> = self.enclosing_scopes(cx, nodes).into_iter().collect();
        for ((scope, inlined_at), theirs) in other.enclosing_scopes(cx, nodes) {
            if let Some(ours) = ours.get(&(scope, inlined_at)) {
                // Equal numbers in different scopes could be lines of different files.
                let same_line = (ours.line, ours.scope) == (theirs.line, theirs.scope);
                let same_column = same_line && ours.column == theirs.column;
                return Self {
                    line: if same_line { ours.line } else { 0 },
                    column: if same_column { ours.column } else { 0 },
                    scope,
                    inlined_at,
                };
            }
        }
        Self { line: 0, column: 0, ..self }
    }

    /// The scopes around this location, from the innermost outwards and through inlined calls. Each
    /// comes with the location inside it.
    fn enclosing_scopes(self, cx: &Context, nodes: &Nodes) -> Vec<(ScopeInstance, Self)> {
        let mut scopes = Vec::new();
        let mut seen = FxHashSet::default();
        let mut location = self;
        let mut scope = self.scope;
        while seen.insert((scope, location.inlined_at)) {
            scopes.push(((scope, location.inlined_at), location));
            let block = nodes.get(cx, scope).filter(|node| node.kind != NodeKind::Subprogram);
            if let Some(parent) = block.and_then(|block| block.get(FieldKey::Scope)) {
                scope = parent;
            } else if let Some(call) = location.inlined_at.and_then(|at| Self::read(cx, nodes, at))
            {
                location = call;
                scope = call.scope;
            }
        }
        scopes
    }
}

/// A scope, and the call at which its function was inlined.
type ScopeInstance = (Metadata, Option<Metadata>);

/// A path through more nodes than this must be a cycle.
fn longest_path(nodes: &Nodes) -> usize {
    nodes.count() + MAX_NESTING as usize
}
