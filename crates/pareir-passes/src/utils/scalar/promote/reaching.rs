//! Finds the definition that reaches each load of one allocation, and the phis that this takes.
//!
//! The search stays inside the smallest dominator subtree that can answer it, and a join gets a
//! phi only when a load asks for its value, so the result is pruned without a liveness analysis.

use std::ops::Range;

use pareir_analysis::Analyses;
use pareir_ir::{Block, Body, DominatorTree, Inst, Table};

use super::frontiers::Frontiers;
use super::uses::Effect;

#[derive(Clone, Copy)]
pub(super) enum Source {
    Uninitialized,
    Unreachable,
    Store(Inst),
    /// An index into [`Solution::phis`].
    Phi(u32),
}

#[derive(Default)]
pub(super) struct Solution {
    pub(super) loads: Vec<(Inst, Source)>,
    /// The block of each phi, with the phi's part of `edges`.
    pub(super) phis: Vec<(Block, Range<usize>)>,
    pub(super) edges: Vec<(Source, Block)>,
}

/// A block at which the value changes.
#[derive(Clone, Copy)]
struct Site {
    block: Block,
    /// The block's last definition.
    last: Option<Source>,
    /// Whether several definitions meet on the way in.
    is_join: bool,
    phi: Option<u32>,
}

pub(super) struct Solver<'a> {
    body: &'a Body,
    analyses: &'a dyn Analyses,
    /// The dominance frontiers and the ends of dominator subtrees. They are not needed until an
    /// allocation has definitions in several blocks.
    frontiers: Option<(Frontiers, Table<Block, u32>)>,
    solution: Solution,
    /// The last definition of each block that has one.
    definitions: Vec<(Block, Source)>,
    /// The loads that no definition in their own block precedes.
    exposed: Vec<Inst>,
    sites: Vec<Site>,
    /// From each position in the dominator tree's preorder on, the nearest dominating site.
    spans: Vec<(u32, Option<u32>)>,
    open_sites: Vec<u32>,
}

impl<'a> Solver<'a> {
    pub(super) fn new(body: &'a Body, analyses: &'a dyn Analyses) -> Self {
        Self {
            body,
            analyses,
            frontiers: None,
            solution: Solution::default(),
            definitions: Vec::new(),
            exposed: Vec::new(),
            sites: Vec::new(),
            spans: Vec::new(),
            open_sites: Vec::new(),
        }
    }

    /// `accesses` are in the order of the text, and include the allocation itself.
    pub(super) fn solve(&mut self, accesses: &[(Inst, Effect)]) -> &Solution {
        self.solution.loads.clear();
        self.solution.phis.clear();
        self.solution.edges.clear();
        self.solve_within_blocks(accesses);
        if !self.exposed.is_empty() {
            self.solve_across_blocks(self.analyses.dominators());
        }
        &self.solution
    }

    fn solve_within_blocks(&mut self, accesses: &[(Inst, Effect)]) {
        let body = self.body;
        self.definitions.clear();
        self.exposed.clear();
        let block_of = |&(inst, _): &(Inst, Effect)| body.block_of(inst);
        for run in accesses.chunk_by(|access, next| block_of(access) == block_of(next)) {
            let block = block_of(&run[0]);
            if block != body.entry() && !self.analyses.dominators().is_reachable(block) {
                let loads = run.iter().filter(|(_, effect)| *effect == Effect::Load);
                self.solution.loads.extend(loads.map(|&(load, _)| (load, Source::Unreachable)));
                continue;
            }
            let mut current = None;
            for &(inst, effect) in run {
                match (effect, current) {
                    (Effect::Load, Some(source)) => self.solution.loads.push((inst, source)),
                    (Effect::Load, None) => self.exposed.push(inst),
                    (Effect::Store, _) => current = Some(Source::Store(inst)),
                    (Effect::Reset, _) => current = Some(Source::Uninitialized),
                }
            }
            self.definitions.extend(current.map(|source| (block, source)));
        }
    }

    fn solve_across_blocks(&mut self, tree: &DominatorTree) {
        let meet = |a, b| tree.nearest_common_dominator(a, b);
        let readers = self.exposed.iter().map(|&load| self.body.block_of(load));
        let reader = readers.clone().reduce(meet).expect("a load is exposed");
        // Every path to a load passes this definition, so nothing outside its subtree matters.
        let reads_first = readers.clone().any(|block| block == reader);
        let &(root, source) = (self.definitions.iter())
            .filter(|&&(block, _)| {
                tree.dominates(block, reader) && !(reads_first && block == reader)
            })
            .max_by_key(|&&(block, _)| tree.depth(block))
            .expect("an allocation dominates its loads");

        let others = self.definitions.iter().map(|&(block, _)| block);
        let others = others.filter(|&block| block != root && tree.dominates(root, block));
        let Some(around_others) = others.reduce(meet) else {
            self.solution.loads.extend(self.exposed.iter().map(|&load| (load, source)));
            return;
        };
        // Often the other definitions cover every path, as both arms of a conditional do.
        let narrow = meet(around_others, reader);
        let solved = self.solution.loads.len();
        if self.solve_under(tree, narrow).is_none() {
            self.solution.loads.truncate(solved);
            self.solution.phis.clear();
            self.solution.edges.clear();
            self.solve_under(tree, root).expect("the root's definition hides what comes before");
        }
    }

    /// Solves the exposed loads within the subtree of `root`. Fails if a load can see the value
    /// with which `root` is entered.
    fn solve_under(&mut self, tree: &DominatorTree, root: Block) -> Option<()> {
        self.find_sites(tree, root);
        for index in 0..self.exposed.len() {
            let load = self.exposed[index];
            let source = self.on_entry(tree, self.body.block_of(load))?;
            self.solution.loads.push((load, source));
        }
        let cfg = self.analyses.cfg();
        let mut next = 0;
        while let Some(&(block, _)) = self.solution.phis.get(next) {
            let first = self.solution.edges.len();
            for &from in cfg.predecessors(block) {
                let source = if tree.is_reachable(from) {
                    self.on_exit(tree, from)?
                } else {
                    Source::Unreachable
                };
                self.solution.edges.push((source, from));
            }
            let (_, edges) = &mut self.solution.phis[next];
            *edges = first..self.solution.edges.len();
            next += 1;
        }
        Some(())
    }

    fn find_sites(&mut self, tree: &DominatorTree, root: Block) {
        let (frontiers, subtree_ends) = (self.frontiers).get_or_insert_with(|| {
            (Frontiers::new(self.analyses.cfg(), tree), subtree_ends(self.body, tree))
        });
        let inside = self.definitions.iter().filter(|&&(block, _)| tree.dominates(root, block));
        let site =
            |block, last: Option<_>| Site { block, last, is_join: last.is_none(), phi: None };
        self.sites.clear();
        self.sites.extend(inside.clone().map(|&(block, source)| site(block, Some(source))));
        let blocks = inside.map(|&(block, _)| block);
        let readers = self.exposed.iter().map(|&load| self.body.block_of(load));
        frontiers
            .iterate(blocks, tree.depth(root), readers, |block| self.sites.push(site(block, None)));
        self.sites.sort_unstable_by_key(|site| tree.position(site.block));
        self.sites.dedup_by(|repeat, kept| {
            let is_repeat = repeat.block == kept.block;
            if is_repeat {
                kept.last = kept.last.or(repeat.last);
                kept.is_join = true;
            }
            is_repeat
        });

        self.spans.clear();
        self.spans.push((0, None));
        for index in 0..=self.sites.len() {
            let start =
                self.sites.get(index).map_or(u32::MAX, |site| tree.position(site.block) as u32);
            let end_of = |site: u32| subtree_ends[self.sites[site as usize].block];
            while let Some(closed) = self.open_sites.pop_if(|site| end_of(*site) <= start) {
                self.spans.push((end_of(closed), self.open_sites.last().copied()));
            }
            if index < self.sites.len() {
                self.spans.push((start, Some(index as u32)));
                self.open_sites.push(index as u32);
            }
        }
    }

    fn nearest_site(&self, tree: &DominatorTree, block: Block) -> Option<usize> {
        let after =
            self.spans.partition_point(|&(start, _)| start as usize <= tree.position(block));
        let (_, site) = self.spans[after - 1];
        Some(site? as usize)
    }

    fn on_entry(&mut self, tree: &DominatorTree, block: Block) -> Option<Source> {
        let site = self.nearest_site(tree, block)?;
        match self.sites[site] {
            Site { block: found, .. } if found != block => Some(self.after(site)),
            Site { is_join: true, .. } => Some(self.phi_at(site)),
            _ => self.on_exit(tree, tree.immediate_dominator(block)?),
        }
    }

    fn on_exit(&mut self, tree: &DominatorTree, block: Block) -> Option<Source> {
        Some(self.after(self.nearest_site(tree, block)?))
    }

    fn after(&mut self, site: usize) -> Source {
        self.sites[site].last.unwrap_or_else(|| self.phi_at(site))
    }

    fn phi_at(&mut self, site: usize) -> Source {
        let Site { block, phi, .. } = &mut self.sites[site];
        Source::Phi(*phi.get_or_insert_with(|| {
            self.solution.phis.push((*block, 0..0));
            self.solution.phis.len() as u32 - 1
        }))
    }
}

/// The position in the preorder that follows each block's subtree.
fn subtree_ends(body: &Body, tree: &DominatorTree) -> Table<Block, u32> {
    let mut ends = Table::filled(body.block_count(), 0);
    for (position, &block) in tree.preorder().iter().enumerate().rev() {
        ends[block] = ends[block].max(position as u32 + 1);
        if let Some(parent) = tree.immediate_dominator(block) {
            ends[parent] = ends[parent].max(ends[block]);
        }
    }
    ends
}
