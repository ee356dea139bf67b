//! Answers a module pass's requests with queries.

use std::convert::Infallible;
use std::sync::{Arc, PoisonError};

use pareir_cache::Product;
use pareir_db::{self as db, Database};
use pareir_ir::{Body, Context, Global, GlobalId, Id, Label, Module};
use pareir_passes::{AnySummary, Driver, FunctionPass, ModuleRemark, Plan, SummaryKind};
use rayon::prelude::*;
use tracing::info_span;

use super::StageDriver;
use crate::Session;
use crate::session::faults::{abandon_pass, contain_panic, panic_if_planted};
use crate::session::jobs::start_in_order;

/// Functions per job, each of which clones the database.
const JOB_FUNCTIONS: usize = 16;

pub(super) struct Latest {
    body: Arc<Body>,
    input: db::Function,
    /// Passes ask for them round after round, and even a query that is known takes a while.
    summaries: Vec<(SummaryKind, AnySummary)>,
}

fn body(module: &Module, id: GlobalId) -> &Arc<Body> {
    &module.globals[id].definition().expect("only a definition has a body").body
}

impl StageDriver<'_> {
    pub(super) fn functions(
        &mut self,
        module: &Module,
        ids: &[GlobalId],
    ) -> Vec<(Label, db::Function)> {
        self.stage.1 += 1;
        let Session { db, stage_inputs, .. } = &mut *self.session;
        let db = db.get_mut().unwrap_or_else(PoisonError::into_inner);
        self.latest.resize_with(module.globals.len(), || None);
        let input = |&id: &GlobalId| {
            let (label, body) = (module.globals[id].label, body(module, id));
            let latest = &mut self.latest[id.index()];
            if let Some(latest) = latest.as_ref().filter(|it| Arc::ptr_eq(&it.body, body)) {
                return (label, latest.input);
            }
            let known = stage_inputs.functions.entry((self.stage, label));
            let input = *known.or_insert_with(|| db::Function::new(db, body.clone()));
            if !input.holds(db, body) {
                input.edit(db, body.clone());
            }
            *latest = Some(Latest { body: body.clone(), input, summaries: Vec::new() });
            (label, input)
        };
        ids.iter().map(input).collect()
    }

    fn known_summary(&self, id: GlobalId, kind: SummaryKind) -> Option<&AnySummary> {
        let summaries = &self.latest[id.index()].as_ref()?.summaries;
        summaries.iter().find(|it| it.0 == kind).map(|it| &it.1)
    }

    /// If `ask` panics, the pass ends with an error that names the first such function.
    pub(super) fn query<Input: Copy + Sync, Answer: Send>(
        &self,
        inputs: &[(Label, Input)],
        ask: impl Fn(&Database, Input) -> Answer + Sync,
    ) -> Vec<Answer> {
        let (session, pass) = (&*self.session, self.pass);
        let run_job = |job: &[(Label, Input)]| {
            let _job = info_span!("job").entered();
            let db = session.database();
            let answers = job.iter().map(|&(label, input)| {
                let answer = contain_panic(pass, Some((&session.cx, label)), || ask(&db, input));
                (answer, (label, db.take_executions()))
            });
            let (answers, log): (Vec<_>, Vec<_>) = answers.unzip();
            let mut work = session.work();
            log.into_iter().for_each(|(function, executions)| work.record(function, executions));
            work.count(db.take_counters());
            answers
        };
        let jobs = inputs.par_chunks(JOB_FUNCTIONS).with_max_len(1);
        let answers: Vec<_> = jobs.flat_map_iter(run_job).collect();
        answers.into_iter().map(|it| it.unwrap_or_else(|error| abandon_pass(error))).collect()
    }
}

impl Driver for StageDriver<'_> {
    fn is_skipped(&self, symbol: &Global) -> bool {
        self.session.pipeline.skips(&self.session.cx, symbol)
    }

    fn is_spared(&self, function: &Global) -> bool {
        self.session.pipeline.spares(&self.session.cx, function)
    }

    fn allows(&self, module: &Module, symbols: &mut dyn Iterator<Item = GlobalId>) -> bool {
        self.session.allows(self.pass, symbols.map(|id| module.globals[id].label))
    }

    fn context(&self) -> &Context {
        &self.session.cx
    }

    fn any_summaries(
        &mut self,
        module: &Module,
        kind: SummaryKind,
        of: &[GlobalId],
    ) -> Vec<AnySummary> {
        let inputs = of.iter().zip(self.functions(module, of));
        let unknown = inputs.filter(|&(&id, _)| self.known_summary(id, kind).is_none());
        let (ids, inputs): (Vec<GlobalId>, Vec<_>) = unknown.unzip();
        let summaries = self.query(&inputs, |db, function| {
            panic_if_planted(self.pass, "summary");
            db::summary(db, db::original(db, function), kind)
        });
        for (id, summary) in ids.into_iter().zip(summaries) {
            self.latest[id.index()]
                .as_mut()
                .expect("it has an input")
                .summaries
                .push((kind, summary));
        }
        of.iter()
            .map(|&id| self.known_summary(id, kind).expect("it was asked for").clone())
            .collect()
    }

    fn apply(&mut self, module: &Module, plans: &[(GlobalId, Arc<dyn Plan>)]) -> Vec<Arc<Body>> {
        self.stage.1 += 1;
        let Session { db, stage_inputs, .. } = &mut *self.session;
        let db = db.get_mut().unwrap_or_else(PoisonError::into_inner);
        let input = |(id, plan): &(GlobalId, Arc<dyn Plan>)| {
            let (label, body) = (module.globals[*id].label, body(module, *id));
            let known = stage_inputs.rewrites.entry((self.stage, label));
            let known = known.and_modify(|rewrite| rewrite.update(db, body, plan));
            (label, *known.or_insert_with(|| db::Rewrite::new(db, body.clone(), plan.clone())))
        };
        let inputs: Vec<_> = plans.iter().map(input).collect();
        self.query(&inputs, |db, rewrite| {
            panic_if_planted(self.pass, "rewrite");
            db::rewritten(db, rewrite).clone()
        })
    }

    fn optimize(
        &mut self,
        module: &Module,
        pass: FunctionPass,
        of: &[GlobalId],
    ) -> Vec<(GlobalId, Arc<Body>)> {
        let (inputs, work) = (self.functions(module, of), format!("{pass:?}"));
        let outcomes = self.query(&inputs, |db, function| {
            panic_if_planted(self.pass, "run");
            let before = db::original(db, function);
            let compute = || {
                let result = db::run_pass(db, before, pass);
                let body = (result.version != before).then(|| result.version.body(db).clone());
                Ok::<_, Infallible>(Product { body, remarks: result.report.remarks.clone() })
            };
            let Ok(product) = self.session.through_cache(&work, before.body(db), compute);
            product
        });
        let mut changed = Vec::new();
        for (&id, Product { body, remarks }) in of.iter().zip(outcomes) {
            if body.is_some() && !self.session.allows(self.pass, [module.globals[id].label]) {
                continue;
            }
            changed.extend(body.map(|body| (id, body)));
            self.remarks.extend(
                remarks.into_iter().map(|it| (pass.name(), ModuleRemark::new(module, id, it))),
            );
        }
        changed
    }

    fn for_each(&self, count: usize, work: &(dyn Fn(usize) + Sync)) {
        start_in_order(count, work);
    }
}
