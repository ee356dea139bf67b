//! Analyses of a whole function.

use std::sync::Arc;

use pareir_analysis::{
    Analyses, GepClasses, Loops, PostDominatorTree, RegionCandidates, ScalarEvolution, body_tokens,
};
use pareir_ir::{Cfg, DominatorTree};

use crate::per_block::{block_tokens, blocks};
use crate::{Db, Query, Version};

/// A control-flow graph, shared by every version of every function that has this shape. What is
/// keyed on it survives each edit and pass that keeps the shape.
#[salsa::interned(revisions = usize::MAX)]
pub struct Shape<'db> {
    pub graph: Arc<Cfg>,
}

#[salsa::tracked(returns(copy))]
pub fn cfg<'db>(db: &'db dyn Db, version: Version<'db>) -> Shape<'db> {
    db.record(Query::Cfg);
    Shape::new(db, Arc::new(Cfg::new(version.body(db))))
}

#[salsa::tracked]
pub fn dominators<'db>(db: &'db dyn Db, shape: Shape<'db>) -> Arc<DominatorTree> {
    db.record(Query::Dominators);
    Arc::new(DominatorTree::new(shape.graph(db)))
}

#[salsa::tracked]
pub fn post_dominators<'db>(db: &'db dyn Db, shape: Shape<'db>) -> Arc<PostDominatorTree> {
    db.record(Query::PostDominators);
    Arc::new(PostDominatorTree::new(shape.graph(db)))
}

#[salsa::tracked]
pub fn loops<'db>(db: &'db dyn Db, shape: Shape<'db>) -> Arc<Loops> {
    db.record(Query::Loops);
    Arc::new(Loops::new(shape.graph(db), dominators(db, shape)))
}

#[salsa::tracked]
pub fn gep_classes<'db>(db: &'db dyn Db, version: Version<'db>) -> Arc<GepClasses> {
    db.record(Query::GepClasses);
    Arc::new(GepClasses::new(db.context(), version.body(db)))
}

#[salsa::tracked]
pub fn scalar_evolution<'db>(db: &'db dyn Db, version: Version<'db>) -> Arc<ScalarEvolution> {
    db.record(Query::ScalarEvolution);
    Arc::new(ScalarEvolution::new(db.context(), version.body(db), &QueriedAnalyses { db, version }))
}

#[salsa::tracked]
pub fn region_candidates<'db>(db: &'db dyn Db, version: Version<'db>) -> Arc<RegionCandidates> {
    db.record(Query::RegionCandidates);
    let cx = db.context();
    let body = version.body(db);
    // Interning the blocks costs a tenth of `-Oz`, and only a later run could find them again.
    if !db.expects_edits() {
        return Arc::new(RegionCandidates::new(cx, body, body_tokens(cx, body)));
    }
    let tokens = blocks(db, version).iter().flat_map(|&block| block_tokens(db, block)).copied();
    Arc::new(RegionCandidates::new(cx, body, tokens))
}

/// Answers a pass's questions with queries, so that salsa sees what it depends on.
pub struct QueriedAnalyses<'db> {
    pub db: &'db dyn Db,
    pub version: Version<'db>,
}

impl Analyses for QueriedAnalyses<'_> {
    fn cfg(&self) -> &Arc<Cfg> {
        cfg(self.db, self.version).graph(self.db)
    }

    fn dominators(&self) -> &Arc<DominatorTree> {
        dominators(self.db, cfg(self.db, self.version))
    }

    fn post_dominators(&self) -> &PostDominatorTree {
        post_dominators(self.db, cfg(self.db, self.version))
    }

    fn loops(&self) -> &Loops {
        loops(self.db, cfg(self.db, self.version))
    }

    fn gep_classes(&self) -> &GepClasses {
        gep_classes(self.db, self.version)
    }

    fn scalar_evolution(&self) -> &ScalarEvolution {
        scalar_evolution(self.db, self.version)
    }

    fn region_candidates(&self) -> &Arc<RegionCandidates> {
        region_candidates(self.db, self.version)
    }
}
