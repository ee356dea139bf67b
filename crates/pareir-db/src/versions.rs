//! The versions of a function, and the passes that lead from one to the next.

use std::sync::Arc;

use pareir_ir::{Body, VerifyError};
use pareir_passes::{BuiltInFunctionPass, Report, is_hands_off};

use crate::{Db, QueriedAnalyses, Query};

/// A function as it stands at some point. Equal bodies are one version, however they came about.
#[salsa::interned(revisions = usize::MAX)]
pub struct Version<'db> {
    pub body: Arc<Body>,
}

#[derive(PartialEq, salsa::SalsaValue)]
pub struct PassResult<'db> {
    /// The version that the pass was given, if it changed nothing.
    pub version: Version<'db>,
    pub report: Report,
}

pub fn run_pass<'db>(
    db: &'db dyn Db,
    version: Version<'db>,
    pass: &BuiltInFunctionPass,
) -> &'db PassResult<'db> {
    pass_result(db, PassRun::new(db, version, pass))
}

/// Salsa would intern the two arguments itself, but with a garbage collection that slows lookups.
#[salsa::interned(revisions = usize::MAX)]
struct PassRun<'db> {
    #[returns(copy)]
    version: Version<'db>,
    pass: BuiltInFunctionPass,
}

#[salsa::tracked]
fn pass_result<'db>(db: &'db dyn Db, run: PassRun<'db>) -> PassResult<'db> {
    db.record(Query::RunPass);
    let cx = db.context();
    let version = run.version(db);
    let pass = run.pass(db);
    let body = version.body(db);
    if is_hands_off(cx, body.signature(cx).function) && !pass.is_required() {
        return PassResult { version, report: Report::default() };
    }
    let outcome = pass.run(cx, body, &QueriedAnalyses { db, version });
    db.count(pass.name(), &outcome.report.counters);
    let version = outcome.body.map_or(version, |body| Version::new(db, Arc::new(body)));
    PassResult { version, report: outcome.report }
}

#[salsa::tracked]
pub fn verify<'db>(db: &'db dyn Db, version: Version<'db>) -> Result<(), VerifyError> {
    db.record(Query::Verify);
    pareir_ir::verify(db.context(), version.body(db))
}
