//! The post-dominator tree.

use pareir_ir::{Block, Cfg, DominatorTree, Id, Table};

/// The post-dominators of every block. A path ends at a block with no successor; in a cycle that
/// nothing leaves, it is taken to end at the cycle's last block.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PostDominatorTree {
    /// Dominators of the reversed graph. Its entry is where all ends meet, and the blocks follow.
    reversed: DominatorTree,
}

impl PostDominatorTree {
    pub fn new(cfg: &Cfg) -> Self {
        // A block that no later start leads back to has no way out of its own cycle.
        let starts = starts_of_backward_walks(cfg, cfg.blocks().rev());
        let ends = starts_of_backward_walks(cfg, starts.into_iter().rev());

        let mut edges = Vec::with_capacity(cfg.block_count() * 2);
        edges.extend(ends.into_iter().map(|end| (Block::from_index(0), shifted(end))));
        for block in cfg.blocks() {
            edges.extend(cfg.predecessors(block).iter().map(|&to| (shifted(block), shifted(to))));
        }
        Self { reversed: DominatorTree::new(&Cfg::from_edges(cfg.block_count() + 1, edges)) }
    }

    /// The nearest post-dominator of `block`; `None` where paths end, or part for different ends.
    pub fn immediate_post_dominator(&self, block: Block) -> Option<Block> {
        let parent = self.reversed.immediate_dominator(shifted(block))?;
        parent.index().checked_sub(1).map(Block::from_index)
    }

    /// Whether every path from `block` to an end passes `post_dominator`, or starts at it.
    #[inline]
    pub fn post_dominates(&self, post_dominator: Block, block: Block) -> bool {
        self.reversed.dominates(shifted(post_dominator), shifted(block))
    }
}

fn shifted(block: Block) -> Block {
    Block::from_index(block.index() + 1)
}

/// Walks backwards from each candidate that no earlier walk has reached, and returns those.
fn starts_of_backward_walks(cfg: &Cfg, candidates: impl Iterator<Item = Block>) -> Vec<Block> {
    let mut reached = Table::filled(cfg.block_count(), false);
    let mut starts = Vec::new();
    let mut pending = Vec::new();
    for candidate in candidates {
        if !reached[candidate] {
            starts.push(candidate);
            pending.push(candidate);
        }
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut reached[block], true) {
                pending.extend(cfg.predecessors(block));
            }
        }
    }
    starts
}
