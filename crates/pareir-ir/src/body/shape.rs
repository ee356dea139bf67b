//! What a body knows about metadata.

use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use crate::{ConstKind, Context, FieldKey, MAX_NESTING, Metadata, Node, NodeKind, Nodes};

/// All that a function pass may read about a node. Source positions stay out, so that moving a
/// function in its file leaves its body equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    /// Only the node's identity is known: locations, scopes, and whatever is or holds a distinct node.
    Opaque,
    /// The whole value, with no numbered node and no symbol inside: alias tags, ranges,
    /// expressions. It can be nested arbitrarily deeply.
    Content(Metadata),
    /// A source variable, with its size if that is known and fits.
    Variable { bits: Option<u32> },
}

/// Works out shapes on demand, from any thread.
pub struct Shapes {
    known: Vec<OnceLock<Shape>>,
}

impl Shapes {
    pub fn new(nodes: &Nodes) -> Self {
        Self { known: nodes.iter().map(|_| OnceLock::new()).collect() }
    }

    pub fn of(&self, cx: &Context, nodes: &Nodes, metadata: Metadata) -> Shape {
        if let Some(node) = nodes.get(cx, metadata) {
            match node.kind {
                NodeKind::Tuple | NodeKind::Expression | NodeKind::LocalVariable => {}
                _ => return Shape::Opaque,
            }
        }
        let finder = ShapeFinder { known: &self.known, cx, nodes };
        finder.try_shape(metadata).unwrap_or_else(|_| {
            let mut numbered = Vec::new();
            finder.numbered_operands(metadata, &mut numbered);
            numbered.into_iter().for_each(|position| finder.settle(position));
            finder.try_shape(metadata).unwrap_or(Shape::Opaque)
        })
    }
}

struct ShapeFinder<'a> {
    known: &'a [OnceLock<Shape>],
    cx: &'a Context,
    nodes: &'a Nodes,
}

impl ShapeFinder<'_> {
    /// Finds the shape of the node at `root` and of those it needs, without recursion.
    fn settle(&self, root: usize) {
        let mut entered = FxHashSet::default();
        let mut pending = vec![(root, false)];
        while let Some((position, operands_are_done)) = pending.pop() {
            let (_, node) = self.nodes.at(position);
            if operands_are_done {
                // An operand that is still unknown is part of a cycle.
                let shape = self.node_shape(node).unwrap_or(Shape::Opaque);
                self.known[position].get_or_init(|| shape);
            } else if self.known[position].get().is_none() && entered.insert(position) {
                pending.push((position, true));
                if node.kind == NodeKind::Tuple && !node.distinct {
                    let mut numbered = Vec::new();
                    node.operands().for_each(|part| self.numbered_operands(part, &mut numbered));
                    pending.extend(numbered.into_iter().map(|position| (position, false)));
                }
            }
        }
    }

    fn numbered_operands(&self, metadata: Metadata, found: &mut Vec<usize>) {
        match metadata {
            Metadata::Node(id) => found.extend(self.nodes.position(id)),
            Metadata::Inline(node) => {
                self.cx[node].operands().for_each(|part| self.numbered_operands(part, found));
            }
            _ => {}
        }
    }

    /// The error is the position of a numbered node whose shape is needed first.
    fn try_shape(&self, metadata: Metadata) -> Result<Shape, usize> {
        match metadata {
            Metadata::Node(id) => match self.nodes.position(id) {
                Some(position) => self.known[position].get().copied().ok_or(position),
                None => Ok(Shape::Opaque),
            },
            Metadata::Inline(node) if self.cx[node].kind == NodeKind::Expression => {
                Ok(Shape::Content(metadata))
            }
            Metadata::Inline(node) => self.node_shape(&self.cx[node]),
            Metadata::Const(constant) => {
                let mut has_symbol = false;
                self.cx.walk_constant(constant, &mut |part| {
                    has_symbol |= matches!(part.kind, ConstKind::Global(_));
                });
                Ok(if has_symbol { Shape::Opaque } else { Shape::Content(metadata) })
            }
            _ => Ok(Shape::Content(metadata)),
        }
    }

    fn node_shape(&self, node: &Node) -> Result<Shape, usize> {
        match node.kind {
            NodeKind::LocalVariable => Ok(Shape::Variable { bits: self.variable_bits(node) }),
            NodeKind::Tuple | NodeKind::Expression if !node.distinct => {
                let mut operands = Vec::with_capacity(node.fields.len());
                for operand in node.operands() {
                    match self.try_shape(operand)? {
                        Shape::Content(content) => operands.push(content),
                        _ => return Ok(Shape::Opaque),
                    }
                }
                let content = self.cx.intern(&Node::positional(node.kind, operands));
                Ok(Shape::Content(Metadata::Inline(content)))
            }
            _ => Ok(Shape::Opaque),
        }
    }

    /// Typedefs and qualifiers have no size of their own.
    fn variable_bits(&self, variable: &Node) -> Option<u32> {
        let mut ty = self.nodes.get(self.cx, variable.get(FieldKey::Type)?)?;
        for _ in 0..MAX_NESTING {
            match ty.get(FieldKey::Size) {
                Some(Metadata::Int(0)) | None if ty.kind == NodeKind::DerivedType => {
                    ty = self.nodes.get(self.cx, ty.get(FieldKey::BaseType)?)?;
                }
                Some(Metadata::Int(bits @ 1..)) => return Some(bits),
                _ => return None,
            }
        }
        None
    }
}
