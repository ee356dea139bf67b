//! Iterated dominance frontiers.
//!
//! Written out, the frontiers of a function can take quadratic space. Here each is a persistent
//! leftist heap, deepest block first, that shares its nodes with the frontiers below it.

use pareir_ir::{Block, Cfg, DominatorTree, Table};

pub(super) struct Frontiers {
    heaps: Table<Block, Heap>,
    nodes: Vec<HeapNode>,
    stages: Table<Block, u32>,
    /// The last search that found each block.
    found_in: Table<Block, u32>,
    search: u32,
    pending: Vec<Heap>,
}

/// An index into [`Frontiers::nodes`].
type Heap = u32;
const EMPTY: Heap = 0;

#[derive(Clone, Copy)]
struct HeapNode {
    /// The block's depth in the dominator tree. Only the empty heap has depth zero, as no edge
    /// leads to the entry.
    depth: u32,
    block: Block,
    children: [Heap; 2],
    /// The length of the path through second children, which is the shortest.
    rank: u32,
    seen_in: u32,
}

impl Frontiers {
    pub(super) fn new(cfg: &Cfg, tree: &DominatorTree) -> Self {
        let empty =
            HeapNode { depth: 0, block: cfg.entry(), children: [EMPTY; 2], rank: 0, seen_in: 0 };
        let mut this = Self {
            heaps: Table::filled(cfg.block_count(), EMPTY),
            nodes: vec![empty],
            stages: stages(cfg),
            found_in: Table::filled(cfg.block_count(), 0),
            search: 0,
            pending: Vec::new(),
        };
        for &block in tree.preorder().iter().rev() {
            let Some(parent) = tree.immediate_dominator(block) else { continue };
            let mut heap = this.heaps[block];
            for &next in cfg.successors(block) {
                if tree.depth(next) <= tree.depth(block) {
                    let edge = this.add(HeapNode {
                        depth: tree.depth(next),
                        block: next,
                        rank: 1,
                        ..empty
                    });
                    heap = this.merge(heap, edge);
                }
            }
            this.heaps[block] = heap;
            while this.node(heap).depth > tree.depth(parent) {
                heap = this.without_top(heap);
            }
            this.heaps[parent] = this.merge(this.heaps[parent], heap);
        }
        this
    }

    /// Calls `found` once for each block of the iterated frontier of `blocks` that is deeper than
    /// `floor` and may lead to one of `readers`. The frontiers of the others have no such block.
    pub(super) fn iterate(
        &mut self,
        blocks: impl Iterator<Item = Block>,
        floor: u32,
        readers: impl Iterator<Item = Block>,
        mut found: impl FnMut(Block),
    ) {
        self.search += 1;
        let last_stage = readers.map(|block| self.stages[block]).max().unwrap_or(0);
        self.pending.extend(blocks.map(|block| self.heaps[block]));
        while let Some(heap) = self.pending.pop() {
            let node = &mut self.nodes[heap as usize];
            if node.depth > floor
                && std::mem::replace(&mut node.seen_in, self.search) != self.search
            {
                self.pending.extend(node.children);
                if self.stages[node.block] <= last_stage
                    && std::mem::replace(&mut self.found_in[node.block], self.search) != self.search
                {
                    self.pending.push(self.heaps[node.block]);
                    found(node.block);
                }
            }
        }
    }

    fn node(&self, heap: Heap) -> HeapNode {
        self.nodes[heap as usize]
    }

    fn add(&mut self, node: HeapNode) -> Heap {
        self.nodes.push(node);
        self.nodes.len() as Heap - 1
    }

    fn without_top(&mut self, heap: Heap) -> Heap {
        let [first, second] = self.node(heap).children;
        self.merge(first, second)
    }

    /// The union of two heaps. The recursion is as deep as their two ranks, which are logarithmic.
    fn merge(&mut self, a: Heap, b: Heap) -> Heap {
        if a == EMPTY || b == EMPTY {
            return a.max(b);
        }
        let key =
            |heap| (self.node(heap).depth, self.node(heap).block, self.node(heap).children[0]);
        let (high, low) = if key(a) >= key(b) { (a, b) } else { (b, a) };
        let top = self.node(high);
        let other = self.node(low);
        // Many edges to one block would otherwise each be visited by every search.
        if top.block == other.block && other.children[0] == EMPTY {
            return high;
        }
        let mut children = [top.children[0], self.merge(top.children[1], low)];
        if self.node(children[0]).rank < self.node(children[1]).rank {
            children.reverse();
        }
        self.add(HeapNode { children, rank: self.node(children[1]).rank + 1, ..top })
    }
}

/// A number for each reachable block that no edge lowers. It rises wherever no loop spans a step
/// of the reverse postorder.
fn stages(cfg: &Cfg) -> Table<Block, u32> {
    let order = cfg.reverse_postorder();
    let mut stages = Table::filled(cfg.block_count(), 0);
    for (position, &block) in (0..).zip(&order) {
        stages[block] = position;
    }
    let mut stage = 0;
    let mut end = 0;
    for (position, &block) in (0..).zip(&order) {
        stage += u32::from(position > end);
        // Blocks further on still have their positions.
        end = cfg.predecessors(block).iter().fold(end, |end, &from| end.max(stages[from]));
        stages[block] = stage;
    }
    stages
}
