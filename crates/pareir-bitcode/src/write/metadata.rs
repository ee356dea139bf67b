//! The module's block of metadata, which holds every node that something reaches.

use pareir_ir::{Const, Context, InlineNode, Metadata, Name, Node, Nodes};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Written;
use super::abbreviations::Abbreviations;
use super::nodes::{NodeWriter, references};
use super::numbering::{Numbers, Set, number_in};
use crate::bitstream::{BitWriter, BlockWriter};
use crate::codes::{block, metadata as code};

const NODES_PER_JOB: usize = 2048;
const UNSEEN: u32 = u32::MAX;

/// The module's metadata, numbered in the order that LLVM reads fastest: strings, constants,
/// distinct nodes, and then the other nodes, each after its operands.
#[derive(Default)]
pub(super) struct MetadataTable {
    strings: Set<Name>,
    pub(super) constants: Set<Const>,
    distinct: Vec<Metadata>,
    shared: Vec<Metadata>,
    /// The place of each numbered node among all nodes, by its position in the module.
    numbered: Vec<u32>,
    inline: FxHashMap<InlineNode, u32>,
}

impl MetadataTable {
    pub(super) fn new<'r>(
        cx: &Context,
        nodes: &Nodes,
        roots: impl Iterator<Item = &'r Metadata>,
    ) -> Self {
        let mut this = Self { numbered: vec![UNSEEN; nodes.count()], ..Self::default() };
        let mut pending = Vec::new();
        let mut explored = 0;
        for &root in roots {
            pending.push((root, false));
            loop {
                this.explore(cx, nodes, &mut pending);
                let Some(&next) = this.distinct.get(explored) else { break };
                let node = nodes.get(cx, next).expect("it is a node");
                pending.extend(references(cx, node).map(|operand| (operand, false)));
                explored += 1;
            }
        }
        let distinct = std::mem::take(&mut this.distinct);
        let shared = std::mem::take(&mut this.shared);
        for (place, &node) in (0..).zip(distinct.iter().chain(&shared)) {
            *this.place(nodes, node) = place;
        }
        Self { distinct, shared, ..this }
    }

    /// Walks the pending metadata, and stops at distinct nodes. Each pending item says whether its
    /// operands are done.
    fn explore(&mut self, cx: &Context, nodes: &Nodes, pending: &mut Vec<(Metadata, bool)>) {
        while let Some((metadata, is_done)) = pending.pop() {
            match metadata {
                _ if is_done => self.shared.push(metadata),
                Metadata::String(text) => _ = self.strings.insert(text),
                Metadata::Const(constant) => _ = self.constants.insert(constant),
                Metadata::Node(_) | Metadata::Inline(_)
                    if std::mem::replace(self.place(nodes, metadata), 0) == UNSEEN =>
                {
                    match nodes.get(cx, metadata).expect("it is a node") {
                        Node { distinct: true, .. } => self.distinct.push(metadata),
                        node => {
                            pending.push((metadata, true));
                            pending.extend(references(cx, node).map(|operand| (operand, false)));
                        }
                    }
                }
                _ => {}
            }
        }
    }

    fn place(&mut self, nodes: &Nodes, node: Metadata) -> &mut u32 {
        match node {
            Metadata::Node(id) => &mut self.numbered[nodes.position(id).expect("it is defined")],
            Metadata::Inline(inline) => self.inline.entry(inline).or_insert(UNSEEN),
            _ => unreachable!("it is a node"),
        }
    }

    pub(super) fn len(&self) -> u64 {
        (self.strings.len() + self.constants.len() + self.distinct.len() + self.shared.len()) as u64
    }
}

impl Numbers<'_> {
    #[inline]
    pub(super) fn metadata(&self, metadata: Metadata) -> u64 {
        let MetadataTable { strings, constants, numbered, inline, .. } = &self.metadata;
        let place = match metadata {
            Metadata::String(text) => return number_in(strings, &text),
            Metadata::Const(constant) => {
                return strings.len() as u64 + number_in(constants, &constant);
            }
            Metadata::Node(id) => numbered[self.module.nodes.position(id).expect("it is defined")],
            Metadata::Inline(node) => inline[&node],
            _ => unreachable!("only a field can be a bare number"),
        };
        (strings.len() + constants.len()) as u64 + u64::from(place)
    }

    /// The fields of a record of attachments: pairs of a kind and a node.
    pub(super) fn attachments(
        &self,
        all: impl Iterator<Item = (Name, Metadata)>,
    ) -> impl Iterator<Item = u64> {
        all.flat_map(|(kind, node)| [number_in(&self.metadata_kinds, &kind), self.metadata(node)])
    }
}

pub(super) fn write(out: &mut BlockWriter, numbers: &Numbers, forms: &Abbreviations) -> Written {
    let cx = numbers.cx;
    let module = numbers.module;
    let table = &numbers.metadata;
    let jobs =
        table.distinct.par_chunks(NODES_PER_JOB).chain(table.shared.par_chunks(NODES_PER_JOB));
    let nodes: Vec<Written<BitWriter>> = jobs
        .map(|nodes| {
            let mut bits = BitWriter::default();
            let mut writer = NodeWriter::new(numbers);
            let mut out = bits.entries(BlockWriter::width_for(&forms.metadata), &forms.metadata);
            nodes.iter().try_for_each(|&node| writer.write(&mut out, node))?;
            Ok(bits)
        })
        .collect();
    out.block(block::METADATA, &forms.metadata, |out| {
        write_strings(out, cx, &table.strings);
        for &constant in &table.constants {
            out.record(code::VALUE, &[numbers.ty(cx[constant].ty), numbers.value(constant)]);
        }
        for records in nodes {
            out.append(&records?);
        }
        for (name, nodes) in &module.named_metadata {
            out.text(code::NAME, &[], &cx[*name]);
            let fields = Vec::from_iter(nodes.iter().map(|&node| numbers.metadata(node)));
            out.record(code::NAMED, &fields);
        }
        for (number, global) in (0..).zip(numbers.globals()) {
            if global.definition().is_none() && !global.attachments.is_empty() {
                let pairs = numbers.attachments(global.attachments.iter().copied());
                let fields = Vec::from_iter([number].into_iter().chain(pairs));
                out.record(code::SYMBOL_ATTACHMENTS, &fields);
            }
        }
        Ok(())
    })
}

fn write_strings(out: &mut BlockWriter, cx: &Context, strings: &Set<Name>) {
    if strings.is_empty() {
        return;
    }
    let mut lengths = BitWriter::default();
    strings.iter().for_each(|&text| lengths.vbr(cx[text].len() as u64, 6));
    let mut blob = lengths.into_bytes();
    let fields = [strings.len() as u64, blob.len() as u64];
    strings.iter().for_each(|&text| blob.extend_from_slice(&cx[text]));
    out.blob(code::STRINGS, &fields, &blob);
}
