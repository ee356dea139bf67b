//! Numbers the nodes that the merged module reaches, one of each [identity](super::identity).

use std::collections::hash_map::Entry;

use indexmap::IndexMap;
use pareir_ir::{Context, Field, FieldKey, Metadata, Name, Node, NodeId, NodeKind, Nodes};
use rayon::prelude::{IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::addresses::{Addresses, Holder};
use super::identity::{Identities, Identity, each_numbered};
use super::program::Symbol;
use super::retype::Retyper;
use super::{FLAGS, Input, MergeError, flags};

const NODES_PER_JOB: usize = 4096;

/// An input, and the position of a node in it.
type Source = (usize, usize);

enum Origin {
    Copy(Source),
    /// A type that the one-definition rule covers. Such a type is distinct in LLVM.
    SharedType(Source),
    New(Node),
}

pub(super) struct NodeTable<'a> {
    pub(super) addresses: &'a Addresses<'a>,
    pub(super) inputs: &'a [Input],
    identities: Vec<Identities<'a>>,
    /// For each shared type, its first definition, or else its first declaration.
    shared_types: FxHashMap<Identity, Source>,
    /// For each member of a shared type, its first description.
    shared_members: FxHashMap<Identity, Source>,
    by_identity: FxHashMap<Identity, NodeId>,
    /// For each input, the new id of each node that has been reached.
    ids: Vec<Vec<Option<NodeId>>>,
    /// By new id.
    origins: Vec<Origin>,
    pending: Vec<Source>,
}

impl<'a> NodeTable<'a> {
    pub(super) fn new(addresses: &'a Addresses<'a>, inputs: &'a [Input]) -> Self {
        let identify = |(input, Input { module, .. }): (usize, &'a Input)| {
            Identities::new(addresses, input, &module.nodes)
        };
        let identities: Vec<Identities> = inputs.par_iter().enumerate().map(identify).collect();

        let is_declaration = |(input, position): Source| {
            is_forward_declaration(addresses.cx, &inputs[input].module.nodes.at(position).1)
        };
        let mut shared_types = FxHashMap::default();
        let mut shared_members = FxHashMap::default();
        for (input, identities) in identities.iter().enumerate() {
            for &position in &identities.shared_members {
                shared_members.entry(identities.of_nodes[position]).or_insert((input, position));
            }
            for &position in &identities.shared_types {
                let source = (input, position);
                let chosen = shared_types.entry(identities.of_nodes[position]).or_insert(source);
                if is_declaration(*chosen) && !is_declaration(source) {
                    *chosen = source;
                }
            }
        }
        Self {
            addresses,
            inputs,
            ids: identities.iter().map(|input| vec![None; input.of_nodes.len()]).collect(),
            identities,
            shared_types,
            shared_members,
            by_identity: FxHashMap::default(),
            origins: Vec::new(),
            pending: Vec::new(),
        }
    }

    pub(super) fn identity(&self, input: usize, metadata: Metadata) -> Identity {
        self.identities[input].of(metadata)
    }

    /// Joins the inputs' named metadata. No list but the flags holds a node twice.
    pub(super) fn named_lists(
        &mut self,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<(Name, Vec<Metadata>)>, MergeError> {
        let cx = self.addresses.cx;
        let mut lists = IndexMap::<Name, Vec<Metadata>, FxBuildHasher>::default();
        let mut listed = FxHashSet::default();
        for (input, Input { module, .. }) in self.inputs.iter().enumerate() {
            for (name, entries) in &module.named_metadata {
                let list = lists.entry(*name).or_default();
                for &entry in entries.iter().filter(|_| &cx[*name] != FLAGS) {
                    if listed.insert((*name, self.identity(input, entry))) {
                        list.push(self.import(input, entry));
                    }
                }
            }
        }
        if let Some(list) = lists.get_mut(&cx.name(FLAGS)) {
            *list = flags::merge(self, warnings)?;
        }
        Ok(lists.into_iter().collect())
    }

    pub(super) fn reach_from(&mut self, symbols: &[Symbol]) {
        for Symbol { global, input, .. } in symbols {
            let attached = global.attachments.iter().map(|(_, node)| node);
            let bound = global.definition().map(|code| code.bindings.metadata.values());
            for &root in attached.chain(bound.unwrap_or_default()) {
                self.reach(*input, root);
            }
        }
    }

    /// `metadata` as the merged module has it.
    pub(super) fn import(&mut self, input: usize, metadata: Metadata) -> Metadata {
        self.reach(input, metadata);
        self.translate(input, metadata, &mut self.addresses.retyper())
    }

    /// `node` is made of the merged module's metadata.
    pub(super) fn add(&mut self, node: Node) -> Metadata {
        self.origins.push(Origin::New(node));
        Metadata::Node(NodeId(self.origins.len() as u32 - 1))
    }

    fn reach(&mut self, input: usize, root: Metadata) {
        self.push_unseen(input, root);
        while let Some((input, position)) = self.pending.pop() {
            if self.ids[input][position].is_some() {
                continue;
            }
            let identity = self.identities[input].of_nodes[position];
            let id = NodeId(self.origins.len() as u32);
            match self.by_identity.entry(identity) {
                Entry::Occupied(known) => {
                    self.ids[input][position] = Some(*known.get());
                    continue;
                }
                Entry::Vacant(vacant) => self.ids[input][position] = Some(*vacant.insert(id)),
            }
            let own = (input, position);
            let is_type = self.node(own).kind == NodeKind::CompositeType;
            let shared = is_type.then(|| self.shared_types.get(&identity).copied()).flatten();
            let first = self.shared_members.get(&identity).copied().unwrap_or(own);
            self.origins.push(shared.map_or(Origin::Copy(first), Origin::SharedType));
            let source = shared.unwrap_or(first);
            for operand in self.node(source).operands().rev() {
                self.push_unseen(source.0, operand);
            }
        }
    }

    fn push_unseen(&mut self, input: usize, metadata: Metadata) {
        let nodes = &self.inputs[input].module.nodes;
        each_numbered(self.addresses.cx, nodes, metadata, &mut |position| {
            if self.ids[input][position].is_none() {
                self.pending.push((input, position));
            }
        });
    }

    fn node(&self, (input, position): Source) -> &'a Node {
        &self.inputs[input].module.nodes.at(position).1
    }

    /// Like [`Self::import`], for metadata that has been reached.
    pub(super) fn translate(
        &self,
        input: usize,
        metadata: Metadata,
        retyper: &mut Retyper,
    ) -> Metadata {
        let cx = self.addresses.cx;
        match metadata {
            Metadata::Node(id) => {
                let position = self.inputs[input].module.nodes.position(id);
                let id = position.and_then(|position| self.ids[input][position]);
                Metadata::Node(id.expect("the node has been reached"))
            }
            Metadata::Inline(node) if cx[node].kind != NodeKind::Expression => {
                Metadata::Inline(cx.intern(&self.translate_node(input, &cx[node], retyper)))
            }
            Metadata::Const(constant) => {
                let constant = self.addresses.constant(input, constant, Holder::Other, retyper);
                constant.map_or(Metadata::Null, Metadata::Const)
            }
            _ => metadata,
        }
    }

    fn translate_node(&self, input: usize, node: &Node, retyper: &mut Retyper) -> Node {
        let translate = |&Field { key, value }: &Field| Field {
            key,
            value: self.translate(input, value, retyper),
        };
        Node { fields: node.fields.iter().map(translate).collect(), ..*node }
    }

    /// All nodes that have been reached.
    pub(super) fn nodes(&self) -> Nodes {
        let build = |retyper: &mut Retyper, (number, origin): (usize, &Origin)| {
            let mut copy =
                |source: Source| self.translate_node(source.0, self.node(source), retyper);
            let node = match *origin {
                Origin::Copy(source) => copy(source),
                Origin::SharedType(source) => Node { distinct: true, ..copy(source) },
                Origin::New(ref node) => node.clone(),
            };
            (NodeId(number as u32), node)
        };
        let origins = self.origins.par_iter().enumerate().with_min_len(NODES_PER_JOB);
        Nodes::new(origins.map_init(|| self.addresses.retyper(), build).collect())
    }
}

fn is_forward_declaration(cx: &Context, node: &Node) -> bool {
    const FORWARD_DECLARATION: u32 = 1 << 2;
    match node.get(FieldKey::Flags) {
        Some(Metadata::Word(flags)) => cx.text(flags).contains("DIFlagFwdDecl"),
        Some(Metadata::Int(flags)) => flags & FORWARD_DECLARATION != 0,
        _ => false,
    }
}
