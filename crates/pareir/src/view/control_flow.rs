//! The control-flow graph and its two dominator trees.

use std::sync::Arc;

use pareir_analysis::PostDominatorTree;
use pareir_ir::{self as ir, DominatorTree};

use super::{Block, Function};

/// The edges between a function's blocks. An edge that a terminator has twice is listed twice.
#[derive(Clone, Debug)]
pub struct Cfg<'f> {
    pub(super) function: &'f Function<'f>,
    pub(super) graph: Arc<ir::Cfg>,
}

/// One block dominates another if every path from the entry to the other passes it. Unreachable
/// blocks are not in the tree.
#[derive(Clone, Debug)]
pub struct Dominators<'f> {
    pub(super) function: &'f Function<'f>,
    pub(super) tree: Arc<DominatorTree>,
}

/// One block post-dominates another if every path from the other out of the function passes it.
#[derive(Clone, Debug)]
pub struct PostDominators<'f> {
    pub(super) function: &'f Function<'f>,
    pub(super) tree: Arc<PostDominatorTree>,
}

impl<'f> Cfg<'f> {
    /// In the order in which the terminator names them.
    pub fn successors(&self, block: Block<'_>) -> impl ExactSizeIterator<Item = Block<'f>> {
        self.function.each_block(self.graph.successors(self.function.id_of(block)))
    }

    /// In the order of the text.
    pub fn predecessors(&self, block: Block<'_>) -> impl ExactSizeIterator<Item = Block<'f>> {
        self.function.each_block(self.graph.predecessors(self.function.id_of(block)))
    }

    /// The reachable blocks, each before its successors except along back edges.
    pub fn reverse_postorder(
        &self,
    ) -> impl DoubleEndedIterator<Item = Block<'f>> + ExactSizeIterator + use<'f> {
        let function = self.function;
        self.graph.reverse_postorder().into_iter().map(move |it| function.block(it))
    }
}

impl<'f> Dominators<'f> {
    /// Whether a path leads from the entry to `block`.
    pub fn is_reachable(&self, block: Block<'_>) -> bool {
        self.tree.is_reachable(self.function.id_of(block))
    }

    /// `None` for the entry and for unreachable blocks.
    pub fn immediate_dominator(&self, block: Block<'_>) -> Option<Block<'f>> {
        Some(self.function.block(self.tree.immediate_dominator(self.function.id_of(block))?))
    }

    /// The blocks whose immediate dominator is `block`.
    pub fn children(&self, block: Block<'_>) -> impl Iterator<Item = Block<'f>> {
        self.tree.children(self.function.id_of(block)).map(|it| self.function.block(it))
    }

    /// A reachable block dominates itself. `false` if either is unreachable.
    pub fn dominates(&self, dominator: Block<'_>, block: Block<'_>) -> bool {
        self.tree.dominates(self.function.id_of(dominator), self.function.id_of(block))
    }
}

impl<'f> PostDominators<'f> {
    /// `None` if no other block post-dominates `block`.
    pub fn immediate_post_dominator(&self, block: Block<'_>) -> Option<Block<'f>> {
        Some(self.function.block(self.tree.immediate_post_dominator(self.function.id_of(block))?))
    }

    /// Whether `post_dominator` is `block` or above it in the tree.
    pub fn post_dominates(&self, post_dominator: Block<'_>, block: Block<'_>) -> bool {
        self.tree.post_dominates(self.function.id_of(post_dominator), self.function.id_of(block))
    }
}
