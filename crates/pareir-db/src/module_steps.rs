//! The per-function steps of module passes.

use std::any::Any;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use pareir_ir::Body;
use pareir_passes::{AnySummary, Plan, SummaryKind};

use crate::{Db, QueriedAnalyses, Query, Version};

pub fn summary(db: &dyn Db, body: &Arc<Body>, kind: SummaryKind) -> AnySummary {
    summarize(db, SummaryRun::new(db, body, kind)).clone()
}

/// Holds the body and not its [`Version`], which saves a lookup when the summary is known.
#[salsa::interned(revisions = usize::MAX)]
struct SummaryRun<'db> {
    body: Arc<Body>,
    #[returns(copy)]
    kind: SummaryKind,
}

/// No query depends on a summary, so there is no need to compare them.
#[salsa::tracked(no_eq)]
fn summarize<'db>(db: &'db dyn Db, run: SummaryRun<'db>) -> AnySummary {
    db.record(Query::Summary);
    let body = run.body(db);
    let analyses = QueriedAnalyses { db, version: Version::new(db, body) };
    (run.kind(db).compute)(db.context(), body, &analyses)
}

/// What `plan`, one function's share of a module pass's decision, makes of `body`.
pub fn rewritten(db: &dyn Db, body: &Arc<Body>, plan: &Arc<dyn Plan>) -> Arc<Body> {
    rewrite(db, Rewrite::new(db, body, PlanKey(plan.clone()))).clone()
}

#[salsa::interned(revisions = usize::MAX)]
struct Rewrite<'db> {
    body: Arc<Body>,
    plan: PlanKey,
}

#[salsa::tracked]
fn rewrite<'db>(db: &'db dyn Db, rewrite: Rewrite<'db>) -> Arc<Body> {
    db.record(Query::Rewrite);
    let PlanKey(plan) = rewrite.plan(db);
    Arc::new(plan.apply(db.context(), rewrite.body(db)))
}

#[derive(Clone)]
struct PlanKey(Arc<dyn Plan>);

impl PartialEq for PlanKey {
    fn eq(&self, other: &Self) -> bool {
        (*self.0).equals(&*other.0 as &dyn Any)
    }
}

impl Eq for PlanKey {}

/// One body meets few plans, so the body's hash is enough.
impl Hash for PlanKey {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}
