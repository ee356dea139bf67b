//! Natural loops.

use std::ops::{Index, Range};

use la_arena::Idx;
use pareir_ir::{Block, Cfg, DominatorTree, Id, Lists, Table};

pub type LoopId = Idx<Loop>;

/// The nest of natural loops. A cycle with several entries is not a loop, and unreachable blocks
/// are in none. Each loop's id is directly followed by those of the loops inside it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loops {
    loops: Table<LoopId, Loop>,
    innermost: Table<Block, Option<LoopId>>,
    /// Ordered by innermost loop, so that all of a loop's blocks are next to each other.
    blocks: Vec<Block>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loop {
    pub header: Block,
    pub parent: Option<LoopId>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// The blocks that branch back to the header.
    pub latches: Vec<Block>,
    /// The only block that enters the loop, if it goes nowhere else.
    pub preheader: Option<Block>,
    /// The loops inside this one, itself included.
    nest_size: usize,
    blocks: Range<usize>,
}

impl Index<LoopId> for Loops {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.loops[id]
    }
}

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &DominatorTree) -> Self {
        let inner_first = dominators.preorder().iter().rev();
        let mut loops: Table<LoopId, Loop> =
            inner_first.filter_map(|&header| Loop::headed_by(header, cfg, dominators)).collect();
        let mut innermost = find_nesting(&mut loops, cfg, dominators);
        let new_ids = number_outside_in(&mut loops);
        for id in innermost.values_mut().iter_mut().flatten() {
            *id = new_ids[*id];
        }

        let in_a_loop = |&block: &Block| Some((innermost[block]?, block));
        let members: Vec<_> = dominators.preorder().iter().filter_map(in_a_loop).collect();
        let own_blocks = Lists::group(loops.len(), &members);
        let mut blocks = Vec::with_capacity(members.len());
        let mut starts = vec![0];
        for (id, _) in loops.iter() {
            blocks.extend(&own_blocks[id]);
            starts.push(blocks.len());
        }
        for (position, data) in loops.values_mut().iter_mut().enumerate() {
            data.blocks = starts[position]..starts[position + data.nest_size];
        }
        Self { loops, innermost, blocks }
    }

    /// The loops, each before those inside it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (LoopId, &Loop)> + ExactSizeIterator {
        self.loops.iter()
    }

    /// The innermost loop that holds `block`.
    #[inline]
    pub fn loop_of(&self, block: Block) -> Option<LoopId> {
        self.innermost[block]
    }

    #[inline]
    pub fn contains(&self, id: LoopId, block: Block) -> bool {
        let nest = id.index()..id.index() + self.loops[id].nest_size;
        self.loop_of(block).is_some_and(|inner| nest.contains(&inner.index()))
    }

    /// The blocks of a loop: the header first, and the blocks of inner loops last.
    pub fn blocks(&self, id: LoopId) -> &[Block] {
        &self.blocks[self.loops[id].blocks.clone()]
    }

    /// The blocks outside the loop that it branches to, in the order of the text. These lists are
    /// not stored, since in a deep nest their total length is quadratic.
    pub fn exits(&self, id: LoopId, cfg: &Cfg) -> Vec<Block> {
        let successors = self.blocks(id).iter().flat_map(|&block| cfg.successors(block));
        let mut exits: Vec<_> = successors.copied().filter(|&to| !self.contains(id, to)).collect();
        exits.sort_unstable();
        exits.dedup();
        exits
    }
}

impl Loop {
    fn headed_by(header: Block, cfg: &Cfg, dominators: &DominatorTree) -> Option<Self> {
        let predecessors = || cfg.predecessors(header).iter().copied();
        let is_latch = |&block: &Block| dominators.dominates(header, block);
        let mut latches: Vec<_> = predecessors().filter(is_latch).collect();
        if latches.is_empty() {
            return None;
        }
        latches.dedup();
        let mut entries =
            predecessors().filter(|block| !is_latch(block) && dominators.is_reachable(*block));
        let preheader = entries
            .next()
            .filter(|&only| entries.next().is_none() && cfg.successors(only).len() == 1);
        Some(Self {
            header,
            parent: None,
            depth: 1,
            latches,
            preheader,
            nest_size: 1,
            blocks: 0..0,
        })
    }
}

/// Walks back from the latches of each loop, inner ones first, crossing a finished nest in one
/// step. Sets parents and sizes, and returns each block's innermost loop.
fn find_nesting(
    loops: &mut Table<LoopId, Loop>,
    cfg: &Cfg,
    dominators: &DominatorTree,
) -> Table<Block, Option<LoopId>> {
    let mut innermost = Table::filled(cfg.block_count(), None);
    let mut enclosing: Table<LoopId, LoopId> = loops.iter().map(|(id, _)| id).collect();
    let mut pending = Vec::new();
    for id in (0..loops.len()).map(LoopId::from_index) {
        innermost[loops[id].header] = Some(id);
        pending.extend(&loops[id].latches);
        while let Some(block) = pending.pop() {
            let entered_at = match innermost[block] {
                None if dominators.is_reachable(block) => {
                    innermost[block] = Some(id);
                    block
                }
                None => continue,
                Some(mut nest) => {
                    while enclosing[nest] != nest {
                        enclosing[nest] = enclosing[enclosing[nest]];
                        nest = enclosing[nest];
                    }
                    if nest == id {
                        continue;
                    }
                    enclosing[nest] = id;
                    loops[nest].parent = Some(id);
                    loops[id].nest_size += loops[nest].nest_size;
                    loops[nest].header
                }
            };
            pending.extend(cfg.predecessors(entered_at));
        }
    }
    innermost
}

/// Puts loops that stand inner ones first into their final order, and returns the new ids.
fn number_outside_in(loops: &mut Table<LoopId, Loop>) -> Table<LoopId, LoopId> {
    let mut new_ids = Table::filled(loops.len(), LoopId::from_index(0));
    let mut next_inside = Table::filled(loops.len(), 0);
    let mut next_outermost = 0;
    for id in (0..loops.len()).rev().map(LoopId::from_index) {
        let parent = loops[id].parent;
        let next = parent.map_or(&mut next_outermost, |parent| &mut next_inside[parent]);
        let position = std::mem::replace(next, *next + loops[id].nest_size);
        new_ids[id] = LoopId::from_index(position);
        next_inside[id] = position + 1;
        loops[id].depth = parent.map_or(1, |parent| loops[parent].depth + 1);
        loops[id].parent = parent.map(|parent| new_ids[parent]);
    }
    let mut moving = new_ids.clone();
    for id in (0..loops.len()).map(LoopId::from_index) {
        while let target = moving[id].index()
            && target != id.index()
        {
            loops.values_mut().swap(id.index(), target);
            moving.values_mut().swap(id.index(), target);
        }
    }
    new_ids
}
