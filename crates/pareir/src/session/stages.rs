//! Runs the part of a pipeline that starts at its first module pass.
//!
//! Such a pass decides anew after every edit, but the work on each function is a query. Each
//! request of a pass is a numbered stage with inputs of its own, which the next run finds again.

use std::convert::Infallible;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock, PoisonError};

use pareir_cache::Product;
use pareir_db::{self as db, Database};
use pareir_ir::{Body, Context, Global, GlobalId, Label, Module, Table};
use pareir_passes::{AnySummary, Driver, FunctionPass, ModuleRemark, Plan, SummaryKind};
use pareir_text::Scope;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Session;
use super::driver::contain_panic;
use crate::pipeline::Step;
use crate::{Error, ErrorKind};

/// Functions per job, each of which clones the database.
const JOB_FUNCTIONS: usize = 16;

/// The module that a pipeline with module passes made.
pub(super) struct Staged {
    pub(super) module: Module,
    pub(super) scope: OnceLock<Scope>,
    /// For questions about the result; made when first asked.
    pub(super) inputs: Table<GlobalId, OnceLock<db::Function>>,
    /// Each with the name of its pass.
    pub(super) remarks: Vec<(&'static str, ModuleRemark)>,
}

/// The position of a step in the pipeline, and of a request in that step.
type Stage = (usize, usize);

#[derive(Default)]
pub(super) struct StageInputs {
    functions: FxHashMap<(Stage, Label), db::Function>,
    rewrites: FxHashMap<(Stage, Label), db::Rewrite>,
}

impl Session {
    pub(super) fn run_stages(&mut self) -> Result<Staged, Error> {
        let (cx, pipeline) = (self.cx.clone(), self.pipeline.clone());
        let mut module = self.after_function_passes().into_owned();
        module.bind_new_slots(&cx, &Vec::from_iter(module.definitions().map(|(id, _)| id)));
        let mut driver = StageDriver {
            session: self,
            stage: (0, 0),
            latest: FxHashMap::default(),
            remarks: Vec::new(),
        };
        let (mut remarks, mut last_pass) = (Vec::new(), "");
        for (position, step) in pipeline.staged_steps().enumerate() {
            driver.session.check_cancelled()?;
            driver.stage = (position, 0);
            match step {
                Step::Verify => driver.verify(&module, last_pass)?,
                Step::Pass(pass) => {
                    last_pass = pass.name();
                    contain_panic(last_pass, None, || {
                        <dyn Driver>::run_pass(&mut driver, &mut module, pass)
                    })?;
                    remarks.append(&mut driver.remarks);
                }
                Step::Module(pass) => {
                    last_pass = pass.name();
                    let report =
                        contain_panic(last_pass, None, || pass.run(&cx, &mut module, &mut driver))?;
                    let counters = report
                        .counters()
                        .iter()
                        .map(|&(name, count)| ((last_pass, name), count.into()));
                    driver.session.work().count(counters.collect());
                    remarks.append(&mut driver.remarks);
                    remarks.extend(report.remarks.into_iter().map(|remark| (last_pass, remark)));
                }
            }
        }
        let inputs = module.globals.iter().map(|_| OnceLock::new()).collect();
        Ok(Staged { module, scope: OnceLock::new(), inputs, remarks })
    }
}

struct StageDriver<'a> {
    session: &'a mut Session,
    stage: Stage,
    /// The input that each function had last in this run. It serves until the body changes, so
    /// that stages share what they ask about it.
    latest: FxHashMap<GlobalId, (Arc<Body>, db::Function)>,
    /// Of the function passes in this step.
    remarks: Vec<(&'static str, ModuleRemark)>,
}

fn body(module: &Module, id: GlobalId) -> &Arc<Body> {
    &module.globals[id].definition().expect("only a definition has a body").body
}

impl StageDriver<'_> {
    fn functions(&mut self, module: &Module, ids: &[GlobalId]) -> Vec<(Label, db::Function)> {
        self.stage.1 += 1;
        let Session { db, stage_inputs, .. } = &mut *self.session;
        let db = db.get_mut().unwrap_or_else(PoisonError::into_inner);
        let input = |&id: &GlobalId| {
            let (label, body) = (module.globals[id].label, body(module, id));
            if let Some((_, input)) = self.latest.get(&id).filter(|it| Arc::ptr_eq(&it.0, body)) {
                return (label, *input);
            }
            let known = stage_inputs.functions.entry((self.stage, label));
            let input = *known.or_insert_with(|| db::Function::new(db, body.clone()));
            if !input.holds(db, body) {
                input.edit(db, body.clone());
            }
            self.latest.insert(id, (body.clone(), input));
            (label, input)
        };
        ids.iter().map(input).collect()
    }

    fn query<Input: Copy + Sync, Answer: Send>(
        &self,
        inputs: &[(Label, Input)],
        ask: impl Fn(&Database, Input) -> Answer + Sync,
    ) -> Vec<Answer> {
        let session = &*self.session;
        let run_job = |job: &[(Label, Input)]| {
            let db = session.database();
            let answers =
                job.iter().map(|&(label, input)| (ask(&db, input), (label, db.take_executions())));
            let (answers, log): (Vec<_>, Vec<_>) = answers.unzip();
            let mut work = session.work();
            log.into_iter().for_each(|(function, executions)| work.record(function, executions));
            work.count(db.take_counters());
            answers
        };
        inputs.par_chunks(JOB_FUNCTIONS).with_max_len(1).flat_map_iter(run_job).collect()
    }

    fn verify(&mut self, module: &Module, last_pass: &str) -> Result<(), Error> {
        let ids: Vec<GlobalId> = module.definitions().map(|(id, _)| id).collect();
        let inputs = self.functions(module, &ids);
        let verdicts = self.query(&inputs, |db, it| db::verify(db, db::original(db, it)).clone());
        for ((label, _), verdict) in inputs.iter().zip(verdicts) {
            verdict.map_err(|fault| {
                let name = label.text(&self.session.cx);
                let message =
                    format!("`@{name}` is invalid after `{last_pass}`: {}", fault.message);
                Error::new(ErrorKind::Pass, message)
            })?;
        }
        Ok(())
    }
}

impl Driver for StageDriver<'_> {
    fn is_skipped(&self, symbol: &Global) -> bool {
        self.session.pipeline.skips(&self.session.cx, symbol)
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
        let inputs = self.functions(module, of);
        self.query(&inputs, |db, function| db::summary(db, db::original(db, function), kind))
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
        self.query(&inputs, |db, rewrite| db::rewritten(db, rewrite).clone())
    }

    fn optimize(
        &mut self,
        module: &Module,
        pass: FunctionPass,
        of: &[GlobalId],
    ) -> Vec<(GlobalId, Arc<Body>)> {
        let inputs = self.functions(module, of);
        let outcomes = self.query(&inputs, |db, function| {
            let before = db::original(db, function);
            let compute = || {
                let result = db::run_pass(db, before, pass);
                let body = (result.version != before).then(|| result.version.body(db).clone());
                Ok::<_, Infallible>(Product { body, remarks: result.report.remarks.clone() })
            };
            let Ok(product) = self.session.through_cache(&pass, before.body(db), compute);
            product
        });
        let mut changed = Vec::new();
        for (&id, Product { body, remarks }) in of.iter().zip(outcomes) {
            changed.extend(body.map(|body| (id, body)));
            self.remarks.extend(
                remarks.into_iter().map(|it| (pass.name(), ModuleRemark::new(module, id, it))),
            );
        }
        changed
    }

    fn for_each(&self, count: usize, work: &(dyn Fn(usize) + Sync)) {
        // In order, so that a pass can put its largest jobs first.
        let next = AtomicUsize::new(0);
        (0..rayon::current_num_threads().min(count)).into_par_iter().with_max_len(1).for_each(
            |_| {
                let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                numbers.take_while(|&number| number < count).for_each(work);
            },
        );
    }
}
