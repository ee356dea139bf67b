//! Runs a pipeline over the functions that need it, in parallel.

use std::cmp::Reverse;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use pareir_cache::{Pack, Product};
use pareir_db::{self as db, Database, Version};
use pareir_ir::{Body, GlobalId, Id};
use pareir_passes::FunctionPass;
use rayon::prelude::*;

use super::faults::{contain_panic, panic_if_planted};
use super::jobs::start_in_order;
use super::{Bisection, Session};
use crate::pipeline::Step;
use crate::{Error, ErrorKind, Phase, Pipeline, Progress};

/// Enough work to dwarf the cost of a job, and little enough to leave no thread idle for long.
const JOB_INSTRUCTIONS: usize = 4096;

#[derive(Clone, Copy)]
struct Task {
    function: GlobalId,
    instructions: usize,
}

/// The new body, if the pipeline changed it.
type Outcome = Result<Option<Arc<Body>>, Error>;

impl Session {
    /// Runs `pipeline` on the module as it was loaded, not on the result of an earlier call.
    ///
    /// With the same pipeline as last time, only the functions that changed since then are
    /// looked at; a module pass decides anew, from the summaries that it kept. After an error,
    /// which names the first function that failed, the module reads as it was loaded.
    pub fn optimize(&mut self, pipeline: &Pipeline) -> Result<(), Error> {
        self.run(pipeline, None)
    }

    pub(super) fn run(
        &mut self,
        pipeline: &Pipeline,
        bisection: Option<Bisection>,
    ) -> Result<(), Error> {
        let stopwatch = self.begin(Phase::Optimize);
        let was_limited = std::mem::replace(&mut self.bisection, bisection).is_some();
        let is_limited = self.bisection.is_some();
        if self.pipeline.own_passes() != pipeline.own_passes() {
            self.own_passes = Default::default();
        }
        if self.pipeline != *pipeline || was_limited || is_limited {
            self.pipeline = pipeline.clone();
            self.dirty = self.module.definitions().map(|(id, _)| id).collect();
        }
        self.staged = None;
        let cache = self.cache.as_ref().filter(|_| pipeline.has_function_passes() && !is_limited);
        self.pack =
            cache.map(|it| Pack::open(&it.0, &self.cx, &self.module, &pipeline.to_string()));
        let outcome = self.pool.clone().install(|| self.optimize_dirty());
        self.is_optimized = outcome.is_ok();
        let outcome = outcome.and_then(|()| {
            if pipeline.staged_steps().next().is_some() {
                self.staged = Some(self.pool.clone().install(|| self.run_stages())?);
            }
            Ok(())
        });
        self.is_optimized = outcome.is_ok();
        // A cache that cannot be written only costs time.
        _ = self.pack.take().map(Pack::save);
        self.end(stopwatch);
        outcome
    }

    fn optimize_dirty(&mut self) -> Result<(), Error> {
        let dirty = std::mem::take(&mut self.dirty);
        dirty.iter().for_each(|&id| self.states[id].optimized = None);
        if self.pipeline.passes().next().is_none() {
            return Ok(());
        }
        // Should the progress callback panic, the functions are still to do.
        self.dirty = dirty;
        let work = format!("{:?}", Vec::from_iter(self.pipeline.steps()));
        let outcomes = match self.bisection {
            None => self.run_jobs(&self.biggest_first(), &work),
            // Rewrites are numbered as they come, so they must come in the module's order.
            Some(_) => vec![self.run_job(&self.tasks(), &work)],
        };
        self.dirty = Vec::new();

        let mut failures = Vec::new();
        for (id, outcome) in outcomes.into_iter().flatten() {
            match outcome {
                Ok(body) => self.states[id].optimized = body,
                Err(error) => {
                    self.dirty.push(id);
                    failures.push((id, error));
                }
            }
        }
        failures.into_iter().min_by_key(|(id, _)| id.index()).map_or(Ok(()), |(_, it)| Err(it))
    }

    fn tasks(&self) -> Vec<Task> {
        let wanted = self.dirty.par_iter().filter(|&&id| !self.is_skipped(id));
        let task = |&id| Task { function: id, instructions: self.definition(id).body.inst_count() };
        wanted.map(task).collect()
    }

    fn biggest_first(&self) -> Vec<Task> {
        let mut tasks = self.tasks();
        tasks.par_sort_unstable_by_key(|task| (Reverse(task.instructions), task.function.index()));
        tasks.dedup_by_key(|task| task.function);
        tasks
    }

    pub(super) fn is_skipped(&self, id: GlobalId) -> bool {
        self.pipeline.skips(&self.cx, &self.module.globals[id])
    }

    /// Returns the outcomes of the functions that changed or failed. `work` is what the cache
    /// calls the pipeline.
    fn run_jobs(&self, tasks: &[Task], work: &str) -> Vec<Vec<(GlobalId, Outcome)>> {
        let size = |tasks: &[Task]| tasks.iter().map(|task| task.instructions as u64).sum();
        let (jobs, total, done) = (batch(tasks), size(tasks), AtomicU64::new(0));
        start_in_order(jobs.len(), |number| {
            let job = jobs[number];
            let outcomes = self.run_job(job, work);
            let done = done.fetch_add(size(job), Relaxed) + size(job);
            self.report(Progress { phase: Phase::Optimize, done, total });
            outcomes
        })
    }

    fn run_job(&self, job: &[Task], work: &str) -> Vec<(GlobalId, Outcome)> {
        let db = self.database();
        let (mut outcomes, mut log) = (Vec::new(), Vec::with_capacity(job.len()));
        for &Task { function, .. } in job {
            let outcome = self.check_cancelled().and_then(|()| {
                let compute = || {
                    self.run_pipeline(&db, function)
                        .map(|body| Product { body, remarks: Vec::new() })
                };
                Ok(self.through_cache(work, &self.definition(function).body, compute)?.body)
            });
            log.push((self.module.globals[function].label, db.take_executions()));
            if !matches!(outcome, Ok(None)) {
                outcomes.push((function, outcome));
            }
        }
        let mut work = self.work();
        log.into_iter().for_each(|(function, executions)| work.record(function, executions));
        work.count(db.take_counters());
        outcomes
    }

    fn run_pipeline(&self, db: &Database, id: GlobalId) -> Outcome {
        let (original, label) = (self.original(db, id), self.module.globals[id].label);
        let (mut version, function) = (original, Some((&*self.cx, label)));
        // A body was verified when it was read, and needs it again only once a pass changed it.
        let mut unverified_pass = None;
        for step in self.pipeline.steps() {
            if let Step::Pass(pass) = step {
                let run = || {
                    panic_if_planted(pass.name(), "run");
                    db::run_pass(db, version, pass).version
                };
                let next = contain_panic(pass.name(), function, run)?;
                if next != version && self.allows(pass.name(), [label]) {
                    (version, unverified_pass) = (next, Some(pass));
                }
            } else if let Some(pass) = unverified_pass.take() {
                // Code that the verifier chokes on is the pass's fault too.
                contain_panic(pass.name(), function, || self.verify(db, id, version, pass))??;
            }
        }
        Ok((version != original).then(|| version.body(db).clone()))
    }

    fn verify(
        &self,
        db: &Database,
        id: GlobalId,
        version: Version<'_>,
        last_pass: FunctionPass,
    ) -> Result<(), Error> {
        let Err(fault) = db::verify(db, version) else { return Ok(()) };
        let message = format!(
            "`@{}` is invalid after `{}`: {}, in `{}`",
            self.module.globals[id].label.text(&self.cx),
            last_pass.name(),
            fault.message,
            self.printer(id, version.body(db)).instruction(fault.inst).trim(),
        );
        Err(Error::new(ErrorKind::Pass, message))
    }
}

/// Cuts `tasks` into jobs: a big function alone, small ones together.
fn batch(tasks: &[Task]) -> Vec<&[Task]> {
    let mut instructions = 0;
    let ends_job = |task: &Task| {
        instructions += task.instructions;
        let is_full = instructions >= JOB_INSTRUCTIONS;
        if is_full {
            instructions = 0;
        }
        is_full
    };
    tasks.split_inclusive(ends_job).collect()
}

#[cfg(test)]
mod tests;
