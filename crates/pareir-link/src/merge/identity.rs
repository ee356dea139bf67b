//! Tells which metadata nodes of different inputs are one node to LLVM.
//!
//! A node's identity is a digest. It covers interned ids, so it may decide only whether two nodes
//! are equal, and never their order.
//!
//! | Node | Identified by |
//! |---|---|
//! | A composite type with an `identifier` | That and its tag: the one-definition rule |
//! | A member or method declaration of such a type | The type and the member's name |
//! | Any other `distinct` node | Its input and its position |
//! | The rest | Their content |

use std::hash::{Hash, Hasher};

use pareir_ir::{Context, Field, FieldKey, Metadata, Node, NodeKind, Nodes};
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_128;

use super::addresses::{Addresses, Holder};
use super::retype::Retyper;

pub(super) type Identity = u128;

/// The identities of one input's nodes.
pub(super) struct Identities<'a> {
    addresses: &'a Addresses<'a>,
    input: usize,
    nodes: &'a Nodes,
    /// By position.
    pub(super) of_nodes: Vec<Identity>,
    /// The positions of the types that the one-definition rule covers.
    pub(super) shared_types: Vec<usize>,
    /// The positions of those types' members and method declarations.
    pub(super) shared_members: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Unseen,
    Entered,
    Settled,
    SharedType,
}

impl<'a> Identities<'a> {
    pub(super) fn new(addresses: &'a Addresses<'a>, input: usize, nodes: &'a Nodes) -> Self {
        let cx = addresses.cx;
        // A node keeps this identity if it is distinct, and has it for the nodes on its own cycles.
        let unique = |position: usize| (input as u128) << 64 | position as u128;
        let of_nodes = (0..nodes.count()).map(unique).collect();
        let mut this = Self {
            addresses,
            input,
            nodes,
            of_nodes,
            shared_types: Vec::new(),
            shared_members: Vec::new(),
        };

        let mut bytes = Bytes::default();
        let mut states = vec![State::Unseen; nodes.count()];
        let retained = retained_nodes(cx, nodes);
        for (position, (id, node)) in nodes.iter().enumerate() {
            if node.kind == NodeKind::CompositeType
                && let Some(identifier) = node.get(FieldKey::Identifier)
                && !retained.contains(&Metadata::Node(*id))
            {
                (node.kind, identifier, node.get(FieldKey::Tag)).hash(&mut bytes);
                this.of_nodes[position] = bytes.take_digest(0);
                this.shared_types.push(position);
                states[position] = State::SharedType;
            } else if node.distinct {
                states[position] = State::Settled;
            }
        }

        let mut retyper = addresses.retyper();
        let mut pending = Vec::new();
        for root in 0..nodes.count() {
            pending.push((root, false));
            while let Some((position, operands_are_done)) = pending.pop() {
                let node = &nodes.at(position).1;
                if operands_are_done {
                    let keys = this.member_keys(node, &states);
                    this.shared_members.extend(keys.map(|_| position));
                    this.of_nodes[position] = this.of_node(node, keys, &mut bytes, &mut retyper);
                    states[position] = State::Settled;
                } else if states[position] == State::Unseen {
                    states[position] = State::Entered;
                    pending.push((position, true));
                    for operand in node.operands() {
                        each_numbered(cx, nodes, operand, &mut |next| pending.push((next, false)));
                    }
                }
            }
        }
        this
    }

    pub(super) fn of(&self, metadata: Metadata) -> Identity {
        let mut bytes = Bytes::default();
        self.hash(metadata, &mut bytes, &mut self.addresses.retyper());
        bytes.take_digest(0)
    }

    /// The fields that identify a member of a shared type; `None` for any other node.
    fn member_keys(&self, node: &Node, states: &[State]) -> Option<&'static [FieldKey]> {
        let cx = self.addresses.cx;
        let keys: &[FieldKey] = match node.kind {
            NodeKind::Subprogram => {
                &[FieldKey::LinkageName, FieldKey::Scope, FieldKey::TemplateParams]
            }
            NodeKind::DerivedType if node.get(FieldKey::Tag)?.as_bytes(cx)? == b"DW_TAG_member" => {
                &[FieldKey::Name, FieldKey::Scope]
            }
            _ => return None,
        };
        let Metadata::Node(scope) = node.get(FieldKey::Scope)? else { return None };
        let is_shared = states[self.nodes.position(scope)?] == State::SharedType;
        (is_shared && node.get(keys[0]).is_some()).then_some(keys)
    }

    fn of_node(
        &self,
        node: &Node,
        only: Option<&[FieldKey]>,
        bytes: &mut Bytes,
        retyper: &mut Retyper,
    ) -> Identity {
        let start = bytes.0.len();
        node.kind.hash(bytes);
        for field in &node.fields {
            if only.is_none_or(|keys| keys.contains(&field.key)) && !states_the_default(field) {
                (field.key as u8).hash(bytes);
                self.hash(field.value, bytes, retyper);
            }
        }
        bytes.take_digest(start)
    }

    fn hash(&self, metadata: Metadata, bytes: &mut Bytes, retyper: &mut Retyper) {
        let node = match metadata {
            Metadata::Node(id) => self.nodes.position(id).map(|position| self.of_nodes[position]),
            Metadata::Inline(node) => {
                Some(self.of_node(&self.addresses.cx[node], None, bytes, retyper))
            }
            Metadata::Const(constant) => {
                let constant =
                    self.addresses.constant(self.input, constant, Holder::Other, retyper);
                return (false, constant.map_or(Metadata::Null, Metadata::Const)).hash(bytes);
            }
            _ => return (false, metadata).hash(bytes),
        };
        (true, node).hash(bytes);
    }
}

/// Text can spell out a field that it could have left out.
fn states_the_default(field: &Field) -> bool {
    match field.key {
        FieldKey::Operand => false,
        FieldKey::Line | FieldKey::Column | FieldKey::Align => field.value == Metadata::Int(0),
        _ => field.value == Metadata::Null,
    }
}

/// What subprograms list as their own. A local type among those must stay with its subprogram.
fn retained_nodes(cx: &Context, nodes: &Nodes) -> FxHashSet<Metadata> {
    let all = nodes.iter().map(|(_, node)| node);
    let subprograms = all.filter(|node| node.kind == NodeKind::Subprogram && node.distinct);
    let lists = subprograms.filter_map(|node| nodes.get(cx, node.get(FieldKey::RetainedNodes)?));
    let is_type = |&entry: &Metadata| {
        nodes.get(cx, entry).is_some_and(|node| node.kind == NodeKind::CompositeType)
    };
    lists.flat_map(Node::operands).filter(is_type).collect()
}

/// Calls `visit` with the position of `metadata`, or of the numbered nodes inside an inline one.
pub(super) fn each_numbered(
    cx: &Context,
    nodes: &Nodes,
    metadata: Metadata,
    visit: &mut impl FnMut(usize),
) {
    match metadata {
        Metadata::Node(id) => nodes.position(id).into_iter().for_each(visit),
        Metadata::Inline(node) => {
            cx[node].operands().for_each(|part| each_numbered(cx, nodes, part, visit));
        }
        _ => {}
    }
}

/// Collects what is hashed, since hashing a short input at once is much faster than streaming it.
#[derive(Default)]
struct Bytes(Vec<u8>);

impl Bytes {
    fn take_digest(&mut self, start: usize) -> Identity {
        let digest = xxh3_128(&self.0[start..]);
        self.0.truncate(start);
        digest
    }
}

impl Hasher for Bytes {
    #[inline]
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxh3_128(&self.0) as u64
    }
}
