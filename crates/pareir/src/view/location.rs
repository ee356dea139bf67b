//! Places in the source.

use std::borrow::Cow;
use std::fmt;

use pareir_ir::digest::{Encodable, Encoder};
use pareir_ir::{self as ir, FieldKey, Metadata, Name, Node, NodeKind};

use super::Module;

/// A place in the source, from the debug information. It displays as `file:line:column`, without a
/// column of 0.
#[derive(Clone, Copy)]
pub struct Location<'s> {
    module: Module<'s>,
    /// What has the file: a scope, or a variable.
    scope: Metadata,
    line: u32,
    column: u32,
    inlined_at: Option<Metadata>,
    /// How many calls it has been followed through. Damaged metadata can have a cycle.
    depth: usize,
}

impl<'s> Location<'s> {
    pub(super) fn of_node(module: Module<'s>, node: Metadata) -> Option<Self> {
        let ir::Location { line, column, scope, inlined_at } =
            ir::Location::read(module.cx(), &module.world.module().nodes, node)?;
        Some(Self { module, scope, line, column, inlined_at, depth: 0 })
    }

    /// `attached` is the `!dbg` of a function or of a variable.
    pub(super) fn of_definition(module: Module<'s>, attached: Metadata) -> Option<Self> {
        let node = |metadata| module.world.module().nodes.get(module.cx(), metadata);
        let scope = node(attached)?.get(FieldKey::Var).unwrap_or(attached);
        let line = node(scope)?.number(FieldKey::Line);
        Some(Self { module, scope, line, column: 0, inlined_at: None, depth: 0 })
    }

    /// As the compiler was given it, so it can be relative to [`Self::directory`].
    pub fn file(self) -> Cow<'s, str> {
        self.text(self.file_field(FieldKey::Filename))
    }

    /// Where the compiler ran.
    pub fn directory(self) -> Cow<'s, str> {
        self.text(self.file_field(FieldKey::Directory))
    }

    /// Counts from 1. Code that serves several lines has line 0.
    pub fn line(self) -> u32 {
        self.line
    }

    /// Counts from 1, or is 0 if unknown.
    pub fn column(self) -> u32 {
        self.column
    }

    /// The source's name for the function that the line is in. It is empty outside any.
    pub fn function_name(self) -> Cow<'s, str> {
        self.text(self.subprogram_name())
    }

    /// The call that brought this code here, if it was inlined.
    pub fn inlined_at(self) -> Option<Self> {
        let depth = self.depth + 1;
        let node = self.inlined_at.filter(|_| depth <= self.nodes().count() + 1)?;
        Some(Self { depth, ..Self::of_node(self.module, node)? })
    }

    /// Encodes all that a view shows of `start` and of the calls that it was inlined at.
    pub(crate) fn encode_chain(start: Option<Self>, out: &mut Encoder) {
        for location in std::iter::successors(start, |location| location.inlined_at()) {
            true.encode(out);
            (location.line, location.column).encode(out);
            location.file_field(FieldKey::Filename).encode(out);
            location.file_field(FieldKey::Directory).encode(out);
            location.subprogram_name().encode(out);
        }
        false.encode(out);
    }

    fn nodes(self) -> &'s ir::Nodes {
        &self.module.world.module().nodes
    }

    fn file_field(self, key: FieldKey) -> Option<Name> {
        let node = |metadata| self.nodes().get(self.module.cx(), metadata);
        string_field(node(node(self.scope)?.get(FieldKey::File)?)?, key)
    }

    fn subprogram_name(self) -> Option<Name> {
        let mut scopes = ir::Location::scopes(self.module.cx(), self.nodes(), self.scope);
        let (_, subprogram) = scopes.find(|(_, node)| node.kind == NodeKind::Subprogram)?;
        string_field(subprogram, FieldKey::Name)
    }

    fn text(self, name: Option<Name>) -> Cow<'s, str> {
        name.map_or_else(Cow::default, |name| self.module.cx().text(name))
    }
}

fn string_field(node: &Node, key: FieldKey) -> Option<Name> {
    match node.get(key)? {
        Metadata::String(name) => Some(name),
        _ => None,
    }
}

impl fmt::Display for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.column {
            0 => f.pad(&format!("{}:{}", self.file(), self.line)),
            column => f.pad(&format!("{}:{}:{column}", self.file(), self.line)),
        }
    }
}

impl fmt::Debug for Location<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
