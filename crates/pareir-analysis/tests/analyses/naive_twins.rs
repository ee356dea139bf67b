//! Compares the graph analyses with their definitions, on seeded random graphs.

use std::collections::BTreeSet;

use pareir_analysis::{LoopId, Loops, PostDominatorTree};
use pareir_ir::{Block, Cfg, DominatorTree, Id, Table};

type Blocks = BTreeSet<Block>;

/// Mostly short forward edges, which gives deep trees and nested loops as well as tangles.
fn check(property: impl Fn(&Cfg)) {
    for seed in 0..1500 {
        let mut random = fastrand::Rng::with_seed(seed);
        let count = random.usize(1..20);
        let mut edges = Vec::new();
        for from in 0..count {
            for _ in 0..[0, 1, 1, 1, 2, 2, 2, 2, 2, 3][random.usize(..10)] {
                let to = match random.u8(..4) {
                    0 => random.usize(..count),
                    _ => from + random.usize(1..3),
                };
                if (1..count).contains(&to) {
                    edges.push((Block::from_index(from), Block::from_index(to)));
                }
            }
        }
        println!("seed {seed}");
        property(&Cfg::from_edges(count, edges));
    }
}

/// Where paths from `start` lead that do not touch `avoided`.
fn reach(cfg: &Cfg, start: Block, avoided: Option<Block>) -> Blocks {
    let mut reached = Blocks::new();
    let mut pending = vec![start];
    while let Some(block) = pending.pop() {
        if Some(block) != avoided && reached.insert(block) {
            pending.extend(cfg.successors(block));
        }
    }
    reached
}

/// Empty for an unreachable block.
fn naive_dominators(cfg: &Cfg) -> Table<Block, Blocks> {
    let reachable = reach(cfg, cfg.entry(), None);
    let mut dominators = Table::filled(cfg.block_count(), Blocks::new());
    for dominator in cfg.blocks() {
        for &block in reachable.difference(&reach(cfg, cfg.entry(), Some(dominator))) {
            dominators[block].insert(dominator);
        }
    }
    dominators
}

/// The one of `candidates` that has the most ancestors.
fn deepest<'a>(
    ancestors: &Table<Block, Blocks>,
    candidates: impl Iterator<Item = &'a Block>,
) -> Option<Block> {
    candidates.copied().max_by_key(|&block| ancestors[block].len())
}

fn parent(ancestors: &Table<Block, Blocks>, block: Block) -> Option<Block> {
    deepest(ancestors, ancestors[block].iter().filter(|&&other| other != block))
}

#[test]
fn dominators() {
    check(|cfg| {
        let tree = DominatorTree::new(cfg);
        let naive = naive_dominators(cfg);
        for block in cfg.blocks() {
            assert_eq!(tree.is_reachable(block), !naive[block].is_empty());
            assert_eq!(tree.immediate_dominator(block), parent(&naive, block));
            let children = cfg.blocks().filter(|&child| parent(&naive, child) == Some(block));
            assert_eq!(tree.children(block).collect::<Blocks>(), children.collect());
            for other in cfg.blocks() {
                assert_eq!(tree.dominates(other, block), naive[block].contains(&other));
                if let Some(common) = deepest(&naive, naive[block].intersection(&naive[other])) {
                    assert_eq!(tree.nearest_common_dominator(block, other), common);
                }
            }
        }
    });
}

#[test]
fn post_dominators() {
    check(|cfg| {
        let is_end = |&end: &Block| {
            let leads_back = |&block: &Block| reach(cfg, block, None).contains(&end);
            reach(cfg, end, None).iter().all(|block| *block <= end && leads_back(block))
        };
        let ends: Blocks = cfg.blocks().filter(is_end).collect();
        let unavoidable = |block| {
            cfg.blocks()
                .filter(|&other| reach(cfg, block, Some(other)).is_disjoint(&ends))
                .collect()
        };
        let naive: Table<Block, Blocks> = cfg.blocks().map(unavoidable).collect();
        let tree = PostDominatorTree::new(cfg);
        for block in cfg.blocks() {
            assert_eq!(tree.immediate_post_dominator(block), parent(&naive, block));
            for other in cfg.blocks() {
                assert_eq!(tree.post_dominates(other, block), naive[block].contains(&other));
            }
        }
    });
}

#[test]
fn loops() {
    check(|cfg| {
        let dominators = naive_dominators(cfg);
        let latches = |header: Block| -> Blocks {
            let predecessors = cfg.predecessors(header).iter().copied();
            predecessors.filter(|&from| dominators[from].contains(&header)).collect()
        };
        let blocks = |header: Block| -> Blocks {
            let returns = |block| !reach(cfg, block, Some(header)).is_disjoint(&latches(header));
            let inside = |&block: &Block| {
                block == header || (!dominators[block].is_empty() && returns(block))
            };
            cfg.blocks().filter(inside).collect()
        };
        let headers: Blocks = cfg.blocks().filter(|&block| !latches(block).is_empty()).collect();
        let around = |block: Block| -> Blocks {
            headers.iter().copied().filter(|&header| blocks(header).contains(&block)).collect()
        };
        let nest: Table<Block, Blocks> = cfg.blocks().map(around).collect();

        let loops = Loops::new(cfg, &DominatorTree::new(cfg));
        let header_of = |id: LoopId| loops[id].header;
        assert_eq!(loops.iter().map(|(_, data)| data.header).collect::<Blocks>(), headers);
        for block in cfg.blocks() {
            assert_eq!(loops.loop_of(block).map(header_of), deepest(&nest, nest[block].iter()));
        }
        for (id, data) in loops.iter() {
            let inside = blocks(data.header);
            assert_eq!(loops.blocks(id).iter().copied().collect::<Blocks>(), inside);
            assert_eq!((loops.blocks(id)[0], loops.blocks(id).len()), (data.header, inside.len()));
            assert_eq!(
                cfg.blocks().filter(|&block| loops.contains(id, block)).collect::<Blocks>(),
                inside
            );
            assert_eq!(data.parent.map(header_of), parent(&nest, data.header));
            assert_eq!(data.depth as usize, nest[data.header].len());
            assert_eq!(data.latches, Vec::from_iter(latches(data.header)));

            let targets: Blocks =
                inside.iter().flat_map(|&block| cfg.successors(block)).copied().collect();
            assert_eq!(loops.exits(id, cfg), Vec::from_iter(&targets - &inside));
            let enters = |&from: &Block| !inside.contains(&from) && !dominators[from].is_empty();
            let entries: Vec<_> =
                cfg.predecessors(data.header).iter().copied().filter(enters).collect();
            let is_preheader = entries.len() == 1 && cfg.successors(entries[0]).len() == 1;
            assert_eq!(data.preheader, is_preheader.then_some(entries[0]));
        }
    });
}
