//! Metadata nodes.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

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

    /// A debug node with those of `fields` that have a value.
    pub fn with_fields(kind: NodeKind, fields: &[(FieldKey, Option<Metadata>)]) -> Self {
        let fields = fields.iter().filter_map(|&(key, value)| Some(Field { key, value: value? }));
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

    /// The number in the field `key`, or zero.
    pub fn number(&self, key: FieldKey) -> u32 {
        match self.get(key) {
            Some(Metadata::Int(value)) => value,
            _ => 0,
        }
    }

    /// The text in the field `key`, or nothing if that is absent or not UTF-8.
    pub fn text<'cx>(&self, cx: &'cx Context, key: FieldKey) -> &'cx str {
        let bytes = self.get(key).and_then(|value| value.as_bytes(cx));
        bytes.and_then(|bytes| str::from_utf8(bytes).ok()).unwrap_or_default()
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

/// A module's numbered nodes, in the order of their ids. Compilers number without gaps, so an id is
/// nearly always its position.
#[derive(Clone, Debug, Default)]
pub struct Nodes {
    /// A clone shares these, so that a pass which adds a node need not copy all debug information.
    first: Arc<Vec<(NodeId, Node)>>,
    added: Vec<(NodeId, Node)>,
    /// The positions of those of the first nodes that [`may_hold_constants`]. Several passes ask.
    with_constants: Arc<OnceLock<Vec<usize>>>,
}

impl Nodes {
    /// Ids must be unique.
    pub fn new(mut entries: Vec<(NodeId, Node)>) -> Self {
        entries.sort_unstable_by_key(|&(id, _)| id);
        Self { first: Arc::new(entries), ..Self::default() }
    }

    /// The number that the next new node gets.
    pub fn next_id(&self) -> NodeId {
        let last = self.iter().next_back();
        let next = last.map_or(Some(0), |(last, _)| last.0.checked_add(1));
        NodeId(next.expect("a number is left for a new node"))
    }

    pub(crate) fn push(&mut self, node: Node) -> NodeId {
        let id = self.next_id();
        self.added.push((id, node));
        id
    }

    pub(crate) fn replace(&mut self, id: NodeId, node: Node) {
        let position = self.position(id).expect("the node exists");
        if let Some(index) = position.checked_sub(self.first.len()) {
            self.added[index].1 = node;
            return;
        }
        if Arc::get_mut(&mut self.first).is_none() {
            self.first = Arc::new(self.first.par_iter().cloned().collect());
        }
        Arc::make_mut(&mut self.first)[position].1 = node;
        self.with_constants = Arc::default();
    }

    pub fn count(&self) -> usize {
        self.first.len() + self.added.len()
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &(NodeId, Node)> + Clone {
        self.first.iter().chain(&self.added)
    }

    pub fn par_iter(&self) -> impl IndexedParallelIterator<Item = &(NodeId, Node)> {
        self.first.par_iter().chain(&self.added)
    }

    /// Every tuple that has a constant among its operands, or a node in place that could have one.
    pub fn tuples_with_constants(&self) -> impl Iterator<Item = &Node> {
        let is_wanted = |&position: &usize| may_hold_constants(&self.first[position].1);
        let find = || (0..self.first.len()).filter(is_wanted).collect();
        let first = self.with_constants.get_or_init(find).iter().map(|&at| &self.first[at].1);
        first.chain(self.added.iter().map(|(_, node)| node).filter(|node| may_hold_constants(node)))
    }

    #[inline]
    pub fn at(&self, position: usize) -> &(NodeId, Node) {
        self.first.get(position).unwrap_or_else(|| &self.added[position - self.first.len()])
    }

    /// Where `id` is in the order of the ids.
    #[inline]
    pub fn position(&self, id: NodeId) -> Option<usize> {
        let first_added = self.first.last().map_or(0, |(last, _)| last.0 as usize + 1);
        match (id.0 as usize).checked_sub(first_added) {
            Some(index) => (index < self.added.len()).then_some(self.first.len() + index),
            None if first_added == self.first.len() => Some(id.0 as usize),
            None => self.first.binary_search_by_key(&id, |&(id, _)| id).ok(),
        }
    }

    /// The node that `metadata` is, if it is one.
    #[inline]
    pub fn get<'a>(&'a self, cx: &'a Context, metadata: Metadata) -> Option<&'a Node> {
        match metadata {
            Metadata::Node(id) => Some(&self.at(self.position(id)?).1),
            Metadata::Inline(inline) => Some(&cx[inline]),
            _ => None,
        }
    }
}

fn may_hold_constants(node: &Node) -> bool {
    let may_hold_one = |operand| matches!(operand, Metadata::Const(_) | Metadata::Inline(_));
    node.kind == NodeKind::Tuple && node.operands().any(may_hold_one)
}
