//! The dominator tree. It lives here because the verifier needs it.

use crate::{Block, Cfg, Table};

const UNREACHABLE: u32 = u32::MAX;

/// Unreachable blocks are not in the tree.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DominatorTree {
    nodes: Table<Block, TreeNode>,
    preorder: Vec<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct TreeNode {
    parent: Block,
    /// An ancestor, spaced so that any other is a logarithmic number of steps away.
    jump: Block,
    depth: u32,
    /// The block's subtree is `preorder[position..][..size]`.
    position: u32,
    size: u32,
}

impl DominatorTree {
    pub fn new(cfg: &Cfg) -> Self {
        let entry = cfg.entry();
        let outside =
            TreeNode { parent: entry, jump: entry, depth: 0, position: UNREACHABLE, size: 0 };
        let mut nodes = Table::filled(cfg.block_count(), outside);
        let (order, parents) = immediate_dominators(cfg);

        for (&block, &parent) in order.iter().zip(&parents).rev() {
            nodes[block].parent = order[parent as usize];
            nodes[block].size += 1;
            if block != entry {
                nodes[order[parent as usize]].size += nodes[block].size;
            }
        }
        let mut preorder = order.clone();
        let mut next_free = Table::filled(cfg.block_count(), 1u32);
        nodes[entry].position = 0;
        for &block in &order[1..] {
            let TreeNode { parent, size, .. } = nodes[block];
            let above = nodes[parent];
            let position = next_free[parent];
            let landing = nodes[above.jump];
            let equal_spans =
                above.depth - landing.depth == landing.depth - nodes[landing.jump].depth;
            let jump = if equal_spans { landing.jump } else { parent };
            nodes[block] = TreeNode { parent, jump, depth: above.depth + 1, position, size };
            preorder[position as usize] = block;
            next_free[parent] += size;
            next_free[block] = position + 1;
        }
        Self { nodes, preorder }
    }

    #[inline]
    pub fn is_reachable(&self, block: Block) -> bool {
        self.nodes[block].position != UNREACHABLE
    }

    #[inline]
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        (self.nodes[block].depth > 0).then_some(self.nodes[block].parent)
    }

    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block].depth
    }

    /// Whether both are reachable and every path to `block` passes `dominator`, or ends at it.
    #[inline]
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let dominator = &self.nodes[dominator];
        self.nodes[block].position.wrapping_sub(dominator.position) < dominator.size
    }

    /// The reachable blocks, each directly followed by those that it dominates.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// Where a reachable block is in [`Self::preorder`].
    pub fn position(&self, block: Block) -> usize {
        self.nodes[block].position as usize
    }

    pub fn children(&self, block: Block) -> impl Iterator<Item = Block> {
        let TreeNode { position, size, .. } = self.nodes[block];
        let mut offset = 1;
        std::iter::from_fn(move || {
            let child = (offset < size).then(|| self.preorder[(position + offset) as usize])?;
            offset += self.nodes[child].size;
            Some(child)
        })
    }

    /// Both blocks must be reachable.
    pub fn nearest_common_dominator(&self, mut block: Block, other: Block) -> Block {
        assert!(self.is_reachable(block) && self.is_reachable(other));
        while !self.dominates(block, other) {
            let TreeNode { parent, jump, .. } = self.nodes[block];
            block = if self.dominates(jump, other) { parent } else { jump };
        }
        block
    }
}

/// Lengauer and Tarjan's algorithm with path compression, over depth-first numbers. Returns the
/// reachable blocks in that order, and the number of each one's immediate dominator.
fn immediate_dominators(cfg: &Cfg) -> (Vec<Block>, Vec<u32>) {
    let mut numbers = Table::filled(cfg.block_count(), UNREACHABLE);
    let mut order = Vec::with_capacity(cfg.block_count());
    let mut forest = Vec::with_capacity(cfg.block_count());
    let enter = |block, from| {
        let number = order.len() as u32;
        numbers[block] = number;
        order.push(block);
        forest.push(Vertex {
            ancestor: numbers[from],
            best: number,
            semi: number,
            bucket: UNREACHABLE,
            next_in_bucket: UNREACHABLE,
        });
    };
    cfg.depth_first(enter, |_| {});

    let mut dominators = vec![0u32; order.len()];
    let mut path = Vec::new();
    for number in (1..order.len() as u32).rev() {
        let parent = forest[number as usize].ancestor;
        let mut semi = parent;
        for &from in cfg.predecessors(order[number as usize]) {
            if numbers[from] != UNREACHABLE {
                let best = lowest_semi(&mut forest, numbers[from], number + 1, &mut path);
                semi = semi.min(forest[best as usize].semi);
            }
        }
        forest[number as usize].semi = semi;
        forest[number as usize].next_in_bucket =
            std::mem::replace(&mut forest[semi as usize].bucket, number);

        let mut waiting = std::mem::replace(&mut forest[parent as usize].bucket, UNREACHABLE);
        while waiting != UNREACHABLE {
            let best = lowest_semi(&mut forest, waiting, number, &mut path);
            let is_lower = forest[best as usize].semi < parent;
            dominators[waiting as usize] = if is_lower { best } else { parent };
            waiting = forest[waiting as usize].next_in_bucket;
        }
    }
    for number in 1..order.len() {
        if dominators[number] != forest[number].semi {
            dominators[number] = dominators[dominators[number] as usize];
        }
    }
    (order, dominators)
}

struct Vertex {
    ancestor: u32,
    /// The vertex with the lowest semidominator on the way to `ancestor`.
    best: u32,
    semi: u32,
    /// The head of the list of vertices that have this vertex as their semidominator.
    bucket: u32,
    next_in_bucket: u32,
}

/// The vertex with the lowest semidominator from `start` up through those numbered `linked` or more.
fn lowest_semi(forest: &mut [Vertex], start: u32, linked: u32, path: &mut Vec<usize>) -> u32 {
    let mut top = start as usize;
    while forest[top].ancestor >= linked {
        path.push(top);
        top = forest[top].ancestor as usize;
    }
    while let Some(below) = path.pop() {
        let Vertex { ancestor, best, .. } = forest[top];
        if forest[best as usize].semi < forest[forest[below].best as usize].semi {
            forest[below].best = best;
        }
        forest[below].ancestor = ancestor;
        top = below;
    }
    forest[start as usize].best
}
