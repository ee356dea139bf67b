//! A function, and the versions of it that passes make.

use std::sync::Arc;

use pareir_ir::{Body, VerifyError};
use pareir_passes::{FunctionPass, Report};
use salsa::Setter;

use crate::{Database, Db, QueriedAnalyses, Query};

/// A body that queries are asked about.
#[salsa::input]
pub struct Function {
    body: Arc<Body>,
}

impl Function {
    pub fn holds(self, db: &Database, body: &Arc<Body>) -> bool {
        self.body(db) == body
    }

    /// Call this only with a body that differs: salsa does not compare them.
    pub fn edit(self, db: &mut Database, body: Arc<Body>) {
        self.set_body(db).to(body);
    }
}

/// A function as it stands at one point of a pipeline. It keeps its identity across edits.
#[salsa::tracked]
pub struct Version<'db> {
    #[tracked]
    pub body: Arc<Body>,
}

/// The version that no pass has touched.
#[salsa::tracked(returns(copy))]
pub fn original<'db>(db: &'db dyn Db, function: Function) -> Version<'db> {
    Version::new(db, function.body(db).clone())
}

#[derive(PartialEq, salsa::SalsaValue)]
pub struct PassResult<'db> {
    /// The version that the pass was given if it changed nothing, so that both share analyses.
    pub version: Version<'db>,
    pub report: Report,
}

pub fn run_pass<'db>(
    db: &'db dyn Db,
    version: Version<'db>,
    pass: FunctionPass,
) -> &'db PassResult<'db> {
    pass_result(db, PassRun::new(db, version, pass))
}

/// Salsa would intern the two arguments itself, but with a collection that slows revalidation.
#[salsa::interned(revisions = usize::MAX)]
struct PassRun<'db> {
    #[returns(copy)]
    version: Version<'db>,
    #[returns(copy)]
    pass: FunctionPass,
}

#[salsa::tracked]
fn pass_result<'db>(db: &'db dyn Db, run: PassRun<'db>) -> PassResult<'db> {
    db.record(Query::RunPass);
    let (version, pass) = (run.version(db), run.pass(db));
    let outcome = pass.run(db.context(), version.body(db), &QueriedAnalyses { db, version });
    db.count(pass.name(), &outcome.report.counters);
    let version = outcome.body.map_or(version, |body| Version::new(db, Arc::new(body)));
    PassResult { version, report: outcome.report }
}

#[salsa::tracked]
pub fn verify<'db>(db: &'db dyn Db, version: Version<'db>) -> Result<(), VerifyError> {
    db.record(Query::Verify);
    pareir_ir::verify(db.context(), version.body(db))
}
