//! The control-flow graph.

use crate::{Block, Body, Id, Lists, Table};

/// The shape of a body and nothing else. Block 0 is the entry. An edge that a terminator has twice
/// is listed twice.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cfg {
    successors: Lists<Block, Block>,
    predecessors: Lists<Block, Block>,
}

impl Cfg {
    pub fn new(body: &Body) -> Self {
        let mut edges = Vec::with_capacity(body.block_count() * 2);
        for from in body.blocks() {
            edges.extend(body.successors(body.terminator(from)).map(|to| (from, to)));
        }
        Self::from_edges(body.block_count(), edges)
    }

    pub fn from_edges(block_count: usize, mut edges: Vec<(Block, Block)>) -> Self {
        let successors = Lists::group(block_count, &edges);
        for (from, to) in &mut edges {
            std::mem::swap(from, to);
        }
        Self { successors, predecessors: Lists::group(block_count, &edges) }
    }

    pub fn entry(&self) -> Block {
        Block::from_index(0)
    }

    pub fn block_count(&self) -> usize {
        self.successors.key_count()
    }

    pub fn blocks(&self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + use<> {
        (0..self.block_count()).map(Block::from_index)
    }

    #[inline]
    pub fn successors(&self, block: Block) -> &[Block] {
        &self.successors[block]
    }

    #[inline]
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block]
    }

    /// Walks depth first from the entry, reporting each reachable block on the way in, with the
    /// block it was reached from, and on the way out.
    pub fn depth_first(&self, mut enter: impl FnMut(Block, Block), mut leave: impl FnMut(Block)) {
        let mut seen = Table::filled(self.block_count(), false);
        let mut path = vec![(self.entry(), self.successors(self.entry()).iter())];
        seen[self.entry()] = true;
        enter(self.entry(), self.entry());
        while let Some((block, successors)) = path.last_mut() {
            match successors.find(|&&next| !seen[next]) {
                Some(&next) => {
                    seen[next] = true;
                    enter(next, *block);
                    path.push((next, self.successors(next).iter()));
                }
                None => {
                    leave(*block);
                    path.pop();
                }
            }
        }
    }

    /// The reachable blocks, each before its successors except along back edges.
    pub fn reverse_postorder(&self) -> Vec<Block> {
        let mut order = Vec::with_capacity(self.block_count());
        self.depth_first(|_, _| {}, |block| order.push(block));
        order.reverse();
        order
    }
}
