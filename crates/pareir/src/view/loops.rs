//! Natural loops.

use std::fmt;
use std::sync::Arc;

use pareir_analysis::{self as analysis, LoopId};

use super::{Block, Function};

/// A function's nest of natural loops. A cycle with several entries is not a loop, and unreachable
/// blocks are in none.
#[derive(Clone, Debug)]
pub struct Loops<'f> {
    pub(super) function: &'f Function<'f>,
    pub(super) loops: Arc<analysis::Loops>,
}

/// One loop. It displays as its header.
#[derive(Clone, Copy)]
pub struct Loop<'l> {
    function: &'l Function<'l>,
    loops: &'l analysis::Loops,
    id: LoopId,
}

identified_by_id!(Loop);

impl Loops<'_> {
    /// Each loop comes before those inside it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Loop<'_>> + ExactSizeIterator {
        self.loops.iter().map(|(id, _)| self.get(id))
    }

    /// The innermost loop that holds `block`.
    pub fn loop_of(&self, block: Block<'_>) -> Option<Loop<'_>> {
        Some(self.get(self.loops.loop_of(self.function.id_of(block))?))
    }

    fn get(&self, id: LoopId) -> Loop<'_> {
        Loop { function: self.function, loops: &self.loops, id }
    }
}

impl<'l> Loop<'l> {
    /// The block through which the loop is entered.
    pub fn header(self) -> Block<'l> {
        self.function.block(self.loops[self.id].header)
    }

    /// The loop directly around this one.
    pub fn parent(self) -> Option<Self> {
        Some(Self { id: self.loops[self.id].parent?, ..self })
    }

    /// 1 for an outermost loop.
    pub fn depth(self) -> usize {
        self.loops[self.id].depth as usize
    }

    /// The header first. Those of inner loops are included.
    pub fn blocks(self) -> impl ExactSizeIterator<Item = Block<'l>> {
        self.function.each_block(self.loops.blocks(self.id))
    }

    /// Whether `block` is in this loop or in one inside it.
    pub fn contains(self, block: Block<'_>) -> bool {
        self.loops.contains(self.id, self.function.id_of(block))
    }

    /// The blocks that branch back to the header.
    pub fn latches(self) -> impl ExactSizeIterator<Item = Block<'l>> {
        self.function.each_block(&self.loops[self.id].latches)
    }

    /// The blocks outside the loop that it branches to.
    pub fn exits(self) -> impl ExactSizeIterator<Item = Block<'l>> {
        let exits = self.loops.exits(self.id, &self.function.cfg().graph);
        exits.into_iter().map(move |exit| self.function.block(exit))
    }

    /// The only block that enters the loop, if it goes nowhere else.
    pub fn preheader(self) -> Option<Block<'l>> {
        Some(self.function.block(self.loops[self.id].preheader?))
    }
}

impl fmt::Display for Loop<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.header().fmt(f)
    }
}
