//! Blocks of metadata. A function's block numbers on from the module's.

use pareir_ir::{Context, Field, GlobalId, Id, Metadata, Module, Name, Node, NodeId, NodeKind};
use rayon::prelude::*;

use super::constants::Known;
use super::nodes::NodeReader;
use super::tables::Tables;
use crate::bitstream::{Record, Span, Stream};
use crate::codes::metadata as code;
use crate::error::{Decoded, entry, require};

const STRINGS_PER_JOB: usize = 1024;

/// What a number of metadata stands for.
#[derive(Clone)]
pub(super) enum Item {
    Plain(Metadata),
    /// The value of a function that has this number.
    Local(u32),
    /// A `DIArgList` of the items with these numbers.
    List(Box<[u64]>),
}

#[derive(Default)]
pub(super) struct MetadataBlock {
    pub(super) entries: Vec<Item>,
    /// The block's nodes. Until the block is linked, they refer to its own entries as nodes with
    /// the entries' numbers.
    nodes: Vec<Node>,
    named: Vec<(Name, Vec<u64>)>,
    symbol_attachments: Vec<Vec<u64>>,
}

/// The metadata that a record can name.
#[derive(Clone, Copy)]
pub(super) struct Visible<'a> {
    pub(super) outer: &'a [Item],
    pub(super) own: &'a [Item],
}

impl<'a> Visible<'a> {
    #[inline]
    pub(super) fn item(self, number: u64) -> Decoded<&'a Item> {
        let own = number.checked_sub(self.outer.len() as u64);
        own.and_then(|index| self.own.get(index as usize))
            .map_or_else(|| entry(self.outer, number, "metadata"), Ok)
    }

    #[inline]
    pub(super) fn plain(self, number: u64) -> Decoded<Metadata> {
        match self.item(number)? {
            Item::Plain(metadata) => Ok(*metadata),
            _ => Err("a node cannot hold a value of a function".into()),
        }
    }

    #[inline]
    pub(super) fn node(self, number: u64) -> Decoded<Metadata> {
        let metadata = self.plain(number)?;
        require(matches!(metadata, Metadata::Node(_) | Metadata::Inline(_)), "expected a node")?;
        Ok(metadata)
    }

    /// Reads pairs of a kind and a node.
    pub(super) fn attachments(
        self,
        tables: &Tables,
        fields: &[u64],
    ) -> impl Iterator<Item = Decoded<(Name, Metadata)>> {
        let (pairs, _) = fields.as_chunks();
        let read =
            move |&[kind, node]: &[u64; 2]| Ok((tables.metadata_kind(kind)?, self.node(node)?));
        let is_skipped =
            |read: &Decoded<_>| matches!(read, Ok((_, node)) if Some(*node) == tables.skipped_node);
        pairs.iter().map(read).filter(move |read| !is_skipped(read))
    }

    /// The metadata with this number, as an operand of a node whose block is not linked yet.
    fn operand(self, number: u64) -> Decoded<Metadata> {
        let own =
            number.checked_sub(self.outer.len() as u64).map(|index| self.own.get(index as usize));
        match own {
            Some(None | Some(Item::Plain(Metadata::Node(_)))) => {
                Ok(Metadata::Node(NodeId(number.try_into().map_err(|_| "a number is too large")?)))
            }
            _ => self.plain(number),
        }
    }
}

impl MetadataBlock {
    pub(super) fn node_count(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn read(
        &mut self,
        tables: &Tables,
        constants: &[Known],
        outer: &[Item],
        span: Span,
    ) -> Decoded {
        let cx = tables.cx;
        let mut name = None;
        let mut reader = NodeReader::new(tables.cx);
        tables.stream.each_record(span, |mut record| {
            match record.code {
                code::STRINGS => self.read_strings(cx, record)?,
                code::VALUE => {
                    let _type = record.number()?;
                    let number = record.small::<u32>()?;
                    let constant =
                        constants.get(number as usize).map(|known| Metadata::Const(known.constant));
                    self.entries.push(constant.map_or(Item::Local(number), Item::Plain));
                }
                code::ARGUMENT_LIST => self.entries.push(Item::List(record.fields.into())),
                code::NAME => name = Some(cx.name(record.text())),
                code::NAMED => {
                    let name = name.take().ok_or("a list of nodes has no name")?;
                    self.named.push((name, record.fields.to_vec()));
                }
                code::SYMBOL_ATTACHMENTS => self.symbol_attachments.push(record.fields.to_vec()),
                code::INDEX | code::INDEX_OFFSET => {}
                code if tables.skips_debug_information() && !is_tuple(code) => {
                    self.entries.extend(tables.skipped_node.map(Item::Plain));
                }
                _ => {
                    let visible = Visible { outer, own: &self.entries };
                    let node = reader
                        .read(record.code, record.fields, |number| visible.operand(number))?;
                    self.add_node(cx, node);
                }
            }
            Ok(())
        })
    }

    fn add_node(&mut self, cx: &Context, node: Node) {
        let metadata = if node.kind == NodeKind::Expression && !node.distinct {
            Metadata::Inline(cx.intern(&node))
        } else {
            self.nodes.push(node);
            Metadata::Node(NodeId(self.nodes.len() as u32 - 1))
        };
        self.entries.push(Item::Plain(metadata));
    }

    fn read_strings(&mut self, cx: &Context, mut record: Record) -> Decoded {
        let count = record.number()?;
        let split = record.small()?;
        let (lengths, mut text) =
            record.blob.split_at_checked(split).ok_or("the strings are cut off")?;
        let cut = |length: u64| text.split_off(..length as usize).ok_or("the strings are cut off");
        let strings = Stream::packed_numbers(lengths, count)?.into_iter().map(cut);
        let strings = strings.collect::<Result<Vec<_>, _>>()?;
        let intern = |string| Item::Plain(Metadata::String(cx.name(string)));
        self.entries.par_extend(strings.into_par_iter().with_min_len(STRINGS_PER_JOB).map(intern));
        Ok(())
    }

    /// Takes out the nodes, numbered from `first_node`. The entries' numbers start at `first_entry`,
    /// and no node of the module has a number that high.
    pub(super) fn link(&mut self, first_entry: usize, first_node: usize) -> Decoded<Vec<Node>> {
        for item in &mut self.entries {
            if let Item::Plain(Metadata::Node(NodeId(id))) = item {
                *id += first_node as u32;
            }
        }
        let own = Visible { outer: &[], own: &self.entries };
        for Field { value, .. } in self.nodes.iter_mut().flat_map(|node| &mut node.fields) {
            if let Metadata::Node(NodeId(number)) = *value
                && let Some(index) = u64::from(number).checked_sub(first_entry as u64)
            {
                *value = own.plain(index)?;
            }
        }
        Ok(std::mem::take(&mut self.nodes))
    }

    /// Gives the module its named lists, and its symbols their attachments.
    pub(super) fn attach(&self, tables: &Tables, module: &mut Module) -> Decoded {
        let visible = Visible { outer: &[], own: &self.entries };
        for (name, numbers) in &self.named {
            if tables.skips_debug_information() && &tables.cx[*name] == b"llvm.dbg.cu" {
                continue;
            }
            let nodes = numbers.iter().map(|&number| visible.node(number));
            module.named_metadata.push((*name, nodes.collect::<Decoded<_>>()?));
        }
        for fields in &self.symbol_attachments {
            let is_symbol = |&(&number, _): &(&u64, _)| number < module.globals.len() as u64;
            let (&number, pairs) = fields
                .split_first()
                .filter(is_symbol)
                .ok_or("metadata is attached to no symbol")?;
            let attachments = visible.attachments(tables, pairs).collect::<Decoded<_>>()?;
            module.globals[GlobalId::from_index(number as usize)].attachments = attachments;
        }
        Ok(())
    }
}

/// Every other kind of node is debug information.
fn is_tuple(record_code: u64) -> bool {
    record_code == NodeKind::Tuple.record().code || record_code == code::DISTINCT_TUPLE
}
