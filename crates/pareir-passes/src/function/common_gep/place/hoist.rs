//! Leaves a nest of loops in a logarithmic number of steps.

use pareir_analysis::{Analyses, Loop, LoopId, Loops};
use pareir_ir::{Block, DominatorTree, Table};

use super::{Host, enters_loop};
use crate::function::common_gep::events::Refusal;

/// Where code goes when it leaves a loop depends only on its block, so these moves form a forest.
pub(super) struct Hoister<'a> {
    dominators: &'a DominatorTree,
    loops: &'a Loops,
    ways_out: Table<Block, WayOut>,
}

#[derive(Clone, Copy)]
struct WayOut {
    next: Result<Block, Refusal>,
    /// A later stop, spaced so that any other is a logarithmic number of steps away.
    jump: Block,
    /// How many moves can follow.
    length: u32,
}

impl<'a> Hoister<'a> {
    pub(super) fn new(
        analyses: &'a dyn Analyses,
        hosts: &Table<Block, Host>,
        speculate: bool,
    ) -> Self {
        let dominators = analyses.dominators();
        let loops = analyses.loops();
        let last_in_every_round = |(_, data): (_, &Loop)| {
            let latches = data.latches.iter().copied();
            latches.fold(data.latches[0], |common, latch| {
                dominators.nearest_common_dominator(common, latch)
            })
        };
        let before_latches: Table<LoopId, Block> = loops.iter().map(last_in_every_round).collect();

        let dead_end = |jump| WayOut { next: Err(Refusal::NoPlaceBeforeLoop), jump, length: 0 };
        let mut ways_out: Table<Block, WayOut> = analyses.cfg().blocks().map(dead_end).collect();
        for &block in dominators.preorder() {
            let Some(id) = loops.loop_of(block) else { continue };
            let Loop { header, preheader, .. } = loops[id];
            let is_on_main_path = dominators.dominates(block, before_latches[id])
                || analyses.post_dominators().post_dominates(block, header);
            let next = if !is_on_main_path {
                Err(Refusal::OffMainPath)
            } else if preheader.is_none() && !speculate {
                Err(Refusal::NoPreheader)
            } else {
                // The header's dominator may be inside an earlier loop, which is no better.
                let above =
                    dominators.immediate_dominator(header).map(|block| hosts[block].possible);
                std::iter::successors(above, |&stop| ways_out[stop].next.ok())
                    .take(2)
                    .find(|&stop| !enters_loop(loops, header, stop))
                    .ok_or(Refusal::NoPlaceBeforeLoop)
            };
            ways_out[block].next = next;
            if let Ok(stop) = next {
                let near = ways_out[stop];
                let far = ways_out[near.jump];
                let equal_spans =
                    near.length - far.length == far.length - ways_out[far.jump].length;
                let jump = if equal_spans { far.jump } else { stop };
                ways_out[block] = WayOut { next, jump, length: near.length + 1 };
            }
        }
        Self { dominators, loops, ways_out }
    }

    /// The outermost stop that `earliest` dominates, and why a loop is left around it needlessly.
    pub(super) fn hoist(&self, mut block: Block, earliest: Block) -> (Block, Option<Refusal>) {
        let is_allowed = |stop| self.dominators.dominates(earliest, stop);
        loop {
            let WayOut { next, jump, .. } = self.ways_out[block];
            block = match next {
                Ok(stop) if is_allowed(stop) => {
                    if is_allowed(jump) {
                        jump
                    } else {
                        stop
                    }
                }
                _ => {
                    let refusal = next.err().unwrap_or(Refusal::NoPlaceBeforeLoop);
                    return (block, enters_loop(self.loops, earliest, block).then_some(refusal));
                }
            };
        }
    }
}
