//! Metadata nodes.

use std::sync::Arc;

use rayon::prelude::*;

use crate::body::room_for;
use crate::{Const, Context, FieldKey, InlineNode, Name, NodeKind};

/// The number of a node: the `12` of `!12`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

/// An operand of a node, or the value of a debug node's field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Metadata {
    Null,
    Node(NodeId),
    Inline(InlineNode),
    String(Name),
    Const(Const),
    Bool(bool),
    Int(u32),
    /// A negative or large integer, in decimal.
    WideInt(Name),
    /// An enumerator such as `DW_TAG_member`, or several flags joined by ` | `.
    Word(Name),
}

impl Metadata {
    pub fn from_int(cx: &Context, value: u64) -> Self {
        u32::try_from(value).map_or_else(|_| Self::WideInt(cx.name(value.to_string())), Self::Int)
    }

    pub fn from_signed(cx: &Context, value: i64) -> Self {
        u32::try_from(value).map_or_else(|_| Self::WideInt(cx.name(value.to_string())), Self::Int)
    }

    /// The value of a non-negative integer, written bare or as a constant.
    pub fn as_int(self, cx: &Context) -> Option<u64> {
        match self {
            Self::Int(value) => Some(value.into()),
            Self::WideInt(decimal) => cx.text(decimal).parse().ok(),
            Self::Const(constant) => cx.unsigned_value(constant)?.try_into().ok(),
            _ => None,
        }
    }

    /// The bytes of a string or a word.
    pub fn as_bytes(self, cx: &Context) -> Option<&[u8]> {
        match self {
            Self::String(name) | Self::Word(name) => Some(&cx[name]),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub kind: NodeKind,
    pub distinct: bool,
    /// The fields that were written. A debug node's field that was left out has its default value.
    pub fields: Box<[Field]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub key: FieldKey,
    pub value: Metadata,
}

impl Node {
    /// A tuple or an expression, whose operands have no names.
    pub fn positional(kind: NodeKind, operands: impl IntoIterator<Item = Metadata>) -> Self {
        let fields = operands.into_iter().map(|value| Field { key: FieldKey::Operand, value });
        Self { kind, distinct: false, fields: fields.collect() }
    }

    pub fn operands(&self) -> impl DoubleEndedIterator<Item = Metadata> + ExactSizeIterator {
        self.fields.iter().map(|field| field.value)
    }

    /// The field `key`, unless it is absent or null.
    pub fn get(&self, key: FieldKey) -> Option<Metadata> {
        let field = self.fields.iter().find(|field| field.key == key)?;
        (field.value != Metadata::Null).then_some(field.value)
    }

    /// A copy in which the field `key` is `value`.
    pub fn with_field(&self, key: FieldKey, value: Metadata) -> Self {
        let mut fields = self.fields.to_vec();
        match fields.iter_mut().find(|field| field.key == key) {
            Some(field) => field.value = value,
            None => fields.push(Field { key, value }),
        }
        Self { fields: fields.into(), ..*self }
    }
}

/// A module's numbered nodes.
#[derive(Clone, Debug, Default)]
pub struct Nodes {
    /// Sorted by id. Compilers number without gaps, so an id is nearly always its position.
    entries: Vec<(NodeId, Node)>,
}

impl Nodes {
    /// Ids must be unique.
    pub fn new(mut entries: Vec<(NodeId, Node)>) -> Self {
        entries.sort_unstable_by_key(|&(id, _)| id);
        Self { entries }
    }

    /// The number that the next new node gets.
    pub fn next_id(&self) -> NodeId {
        let next = self.entries.last().map_or(Some(0), |(last, _)| last.0.checked_add(1));
        NodeId(next.expect("a number is left for a new node"))
    }

    /// The nodes, to be changed. If they are shared, all threads help to copy them.
    pub(crate) fn make_mut(nodes: &mut Arc<Self>) -> &mut Self {
        if Arc::get_mut(nodes).is_none() {
            let mut entries = Vec::with_capacity(room_for(nodes.entries.len()));
            entries.par_extend(nodes.entries.par_iter().cloned());
            *nodes = Arc::new(Self { entries });
        }
        Arc::make_mut(nodes)
    }

    pub(crate) fn push(&mut self, node: Node) -> NodeId {
        let id = self.next_id();
        self.entries.push((id, node));
        id
    }

    pub(crate) fn replace(&mut self, id: NodeId, node: Node) {
        let position = self.position(id).expect("the node exists");
        self.entries[position].1 = node;
    }

    pub fn entries(&self) -> &[(NodeId, Node)] {
        &self.entries
    }

    /// Where `id` is in [`Self::entries`].
    #[inline]
    pub fn position(&self, id: NodeId) -> Option<usize> {
        let guess = id.0 as usize;
        match self.entries.last() {
            Some((last, _)) if last.0 as usize + 1 == self.entries.len() => {
                (guess < self.entries.len()).then_some(guess)
            }
            _ => self.entries.binary_search_by_key(&id, |&(id, _)| id).ok(),
        }
    }

    /// The node that `metadata` is, if it is one.
    #[inline]
    pub fn get<'a>(&'a self, cx: &'a Context, metadata: Metadata) -> Option<&'a Node> {
        match metadata {
            Metadata::Node(id) => Some(&self.entries[self.position(id)?].1),
            Metadata::Inline(inline) => Some(&cx[inline]),
            _ => None,
        }
    }
}
