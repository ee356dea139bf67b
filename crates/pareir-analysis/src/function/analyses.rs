//! How a pass asks for analyses.

use std::cell::OnceCell;
use std::sync::Arc;

use pareir_ir::{Body, Cfg, Context, DominatorTree};

use crate::{GepClasses, Loops, PostDominatorTree, RegionCandidates, ScalarEvolution, body_tokens};

/// The analyses of one body. Each is worked out when first asked for, so ask late.
pub trait Analyses {
    fn cfg(&self) -> &Arc<Cfg>;
    fn dominators(&self) -> &Arc<DominatorTree>;
    fn post_dominators(&self) -> &PostDominatorTree;
    fn loops(&self) -> &Loops;
    fn gep_classes(&self) -> &GepClasses;
    fn scalar_evolution(&self) -> &ScalarEvolution;
    fn region_candidates(&self) -> &Arc<RegionCandidates>;
}

/// The graph of a body and its dominator tree, in a form that outlives [`Analyses`].
#[derive(Clone)]
pub struct ControlFlow {
    pub cfg: Arc<Cfg>,
    pub dominators: Arc<DominatorTree>,
}

impl ControlFlow {
    pub fn of(analyses: &dyn Analyses) -> Self {
        Self { cfg: analyses.cfg().clone(), dominators: analyses.dominators().clone() }
    }
}

/// Analyses with no database behind them, for tests and for a pass's intermediate bodies.
pub struct FreshAnalyses<'a> {
    cx: &'a Context,
    body: &'a Body,
    cfg: OnceCell<Arc<Cfg>>,
    dominators: OnceCell<Arc<DominatorTree>>,
    post_dominators: OnceCell<PostDominatorTree>,
    loops: OnceCell<Loops>,
    gep_classes: OnceCell<GepClasses>,
    scalar_evolution: OnceCell<ScalarEvolution>,
    region_candidates: OnceCell<Arc<RegionCandidates>>,
}

impl<'a> FreshAnalyses<'a> {
    pub fn new(cx: &'a Context, body: &'a Body) -> Self {
        Self {
            cx,
            body,
            cfg: OnceCell::new(),
            dominators: OnceCell::new(),
            post_dominators: OnceCell::new(),
            loops: OnceCell::new(),
            gep_classes: OnceCell::new(),
            scalar_evolution: OnceCell::new(),
            region_candidates: OnceCell::new(),
        }
    }
}

impl Analyses for FreshAnalyses<'_> {
    fn cfg(&self) -> &Arc<Cfg> {
        self.cfg.get_or_init(|| Arc::new(Cfg::new(self.body)))
    }

    fn dominators(&self) -> &Arc<DominatorTree> {
        self.dominators.get_or_init(|| Arc::new(DominatorTree::new(self.cfg())))
    }

    fn post_dominators(&self) -> &PostDominatorTree {
        self.post_dominators.get_or_init(|| PostDominatorTree::new(self.cfg()))
    }

    fn loops(&self) -> &Loops {
        self.loops.get_or_init(|| Loops::new(self.cfg(), self.dominators()))
    }

    fn gep_classes(&self) -> &GepClasses {
        self.gep_classes.get_or_init(|| GepClasses::new(self.cx, self.body))
    }

    fn scalar_evolution(&self) -> &ScalarEvolution {
        self.scalar_evolution.get_or_init(|| ScalarEvolution::new(self.cx, self.body, self))
    }

    fn region_candidates(&self) -> &Arc<RegionCandidates> {
        let Self { cx, body, .. } = *self;
        let candidates = || Arc::new(RegionCandidates::new(cx, body, body_tokens(cx, body)));
        self.region_candidates.get_or_init(candidates)
    }
}
