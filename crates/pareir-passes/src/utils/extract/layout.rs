//! The blocks of the new function: an entry if the region loops to its start, the pieces, and one
//! block that returns, unless the last piece can do that itself.

use std::ops::Range;

use pareir_ir::{Block, Cfg, DominatorTree, Id, Op};

use super::shared::{Operand, SharedInst};
use super::{RegionCopy, SharedRegion};

/// One edge out of the region.
#[derive(Clone, Copy)]
pub(super) struct Edge {
    pub(super) exit: usize,
    /// Its place among the edges of that exit.
    pub(super) index: usize,
}

/// A conditional branch to two different exits.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub(super) condition: Operand,
    pub(super) then: usize,
    pub(super) otherwise: usize,
}

pub(super) struct Piece {
    /// The positions of the code that is copied.
    pub(super) code: Range<usize>,
    /// The edges out of the region, in the order of the exits.
    pub(super) edges: Vec<Edge>,
    /// Whether every way on leads out. A terminator is then not copied.
    pub(super) leaves: bool,
    /// The branch that is not copied, if it chooses between exits.
    pub(super) choice: Option<Choice>,
    pub(super) block: Block,
}

pub(super) struct Layout {
    pub(super) pieces: Vec<Piece>,
    pub(super) order: Vec<usize>,
    pub(super) loops_to_start: bool,
    pub(super) returns_in_place: bool,
    /// The tree over the pieces, with one more node for the normal edge of each `invoke`.
    dominators: DominatorTree,
    /// For each position of the code, the node from which its result exists.
    homes: Vec<Block>,
    /// For each piece, the node that its edges out of the region leave.
    ends: Vec<Block>,
}

impl Layout {
    pub(super) fn new(shared: &SharedRegion, first: &RegionCopy) -> Self {
        let starts = [0].into_iter().chain(shared.piece_ends.iter().copied());
        let ranges = || starts.clone().zip(&shared.piece_ends).map(|(start, &end)| start..end);
        let mut pieces: Vec<_> = ranges().map(|code| Piece::new(shared, code)).collect();
        for (exit, data) in first.interface.exits.iter().enumerate() {
            for (index, &piece) in data.edges.iter().enumerate() {
                pieces[piece].edges.push(Edge { exit, index });
            }
        }

        let node = Block::from_index;
        let mut edges = Vec::new();
        let mut homes = Vec::new();
        let mut ends = Vec::new();
        for (index, code) in ranges().enumerate() {
            let block = node(index);
            let mut end = node(index);
            homes.resize(code.end, block);
            if let Some(SharedInst { op, operands }) = shared.code[code].last()
                && op.is_terminator()
            {
                if matches!(op, Op::Invoke(_)) {
                    end = node(pieces.len() + index);
                    edges.push((block, end));
                    homes.pop();
                    homes.push(end);
                }
                for (nth, operand) in operands.iter().rev().enumerate() {
                    if let Operand::Piece(next) = *operand {
                        // The last operand of an `invoke` is its unwind edge, which has no result.
                        let from = if nth == 0 { block } else { end };
                        edges.push((from, node(next)));
                    }
                }
            }
            ends.push(end);
        }
        let loops_to_start = edges.iter().any(|&(_, to)| to == node(0));
        let dominators = DominatorTree::new(&Cfg::from_edges(pieces.len() * 2, edges));

        let mut order: Vec<usize> = (0..pieces.len()).collect();
        let leaving: Vec<_> =
            order.iter().filter(|&&piece| !pieces[piece].edges.is_empty()).collect();
        let last = match leaving[..] {
            [&only] if pieces[only].leaves && (only > 0 || pieces.len() == 1) => Some(only),
            _ => None,
        };
        if let Some(last) = last {
            order[last..].rotate_left(1);
        }
        for (place, &piece) in order.iter().enumerate() {
            pieces[piece].block = node(place + usize::from(loops_to_start));
        }
        let returns_in_place = last.is_some();
        Self { pieces, order, loops_to_start, returns_in_place, dominators, homes, ends }
    }

    pub(super) fn return_block(&self) -> Block {
        Block::from_index(self.pieces.len() + usize::from(self.loops_to_start))
    }

    /// Whether the result at `position` exists whenever the region is left from `piece`.
    pub(super) fn is_available(&self, position: usize, piece: usize) -> bool {
        let home = self.homes[position];
        let end = self.ends[piece];
        [home, end].into_iter().all(|node| self.dominators.is_reachable(node))
            && self.dominators.dominates(home, end)
    }
}

impl Piece {
    fn new(shared: &SharedRegion, mut code: Range<usize>) -> Self {
        use Operand::Exit;
        let terminator = shared.code[code.clone()].last().filter(|inst| inst.op.is_terminator());
        let (leaves, choice) = match terminator.map(|inst| (inst.op, &inst.operands[..])) {
            None | Some((Op::Ret, _) | (Op::Br, [Exit(_)])) => (true, None),
            Some((Op::Br, &[condition, Exit(then), Exit(otherwise)])) => {
                (true, (then != otherwise).then_some(Choice { condition, then, otherwise }))
            }
            Some(_) => (false, None),
        };
        code.end -= usize::from(leaves && terminator.is_some());
        Self { code, edges: Vec::new(), leaves, choice, block: Block::from_index(0) }
    }

    /// Whether a `select` must turn the condition into the exit selector.
    pub(super) fn selects(&self, exit_count: usize) -> bool {
        self.choice.is_some_and(|choice| exit_count > 2 || choice.then != 0)
    }
}
