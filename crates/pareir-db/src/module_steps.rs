//! The per-function steps of module passes.

use std::any::Any;
use std::sync::Arc;

use pareir_ir::Body;
use pareir_passes::{AnySummary, Plan, SummaryKind};
use salsa::Setter;

use crate::{Database, Db, QueriedAnalyses, Query, Version};

pub fn summary<'db>(db: &'db dyn Db, version: Version<'db>, kind: SummaryKind) -> AnySummary {
    summarize(db, SummaryRun::new(db, version, kind)).clone()
}

#[salsa::interned(revisions = usize::MAX)]
struct SummaryRun<'db> {
    #[returns(copy)]
    version: Version<'db>,
    #[returns(copy)]
    kind: SummaryKind,
}

/// No query depends on a summary, so there is no need to compare them.
#[salsa::tracked(no_eq)]
fn summarize<'db>(db: &'db dyn Db, run: SummaryRun<'db>) -> AnySummary {
    db.record(Query::Summary);
    let version = run.version(db);
    (run.kind(db).compute)(db.context(), version.body(db), &QueriedAnalyses { db, version })
}

/// One function's share of a module pass's decision.
#[salsa::input]
pub struct Rewrite {
    body: Arc<Body>,
    plan: Arc<dyn Plan>,
}

impl Rewrite {
    /// Changes only what differs, so that the same decision rewrites nothing again.
    pub fn update(self, db: &mut Database, body: &Arc<Body>, plan: &Arc<dyn Plan>) {
        if self.body(db) != body {
            self.set_body(db).to(body.clone());
        }
        if !(**self.plan(db)).equals(&**plan as &dyn Any) {
            self.set_plan(db).to(plan.clone());
        }
    }
}

#[salsa::tracked]
pub fn rewritten(db: &dyn Db, rewrite: Rewrite) -> Arc<Body> {
    db.record(Query::Rewrite);
    Arc::new(rewrite.plan(db).apply(db.context(), rewrite.body(db)))
}
