//! Runs a pipeline over the functions that need it, in parallel.

use std::cmp::Reverse;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use pareir_cache::{Pack, Product};
use pareir_db::{self as db, Database, Version};
use pareir_ir::{Body, Context, GlobalId, Id, Label};
use pareir_passes::FunctionPass;
use rayon::prelude::*;

use super::Session;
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
        let stopwatch = self.begin(Phase::Optimize);
        if self.pipeline != *pipeline {
            self.pipeline = pipeline.clone();
            self.dirty = self.module.definitions().map(|(id, _)| id).collect();
        }
        self.staged = None;
        let cache = self.cache.as_ref().filter(|_| pipeline.has_function_passes());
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
        let outcomes = self.run_jobs(&self.biggest_first());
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

    fn biggest_first(&self) -> Vec<Task> {
        let wanted = self.dirty.par_iter().filter(|&&id| !self.is_skipped(id));
        let mut tasks: Vec<Task> = wanted
            .map(|&id| Task { function: id, instructions: self.definition(id).body.inst_count() })
            .collect();
        tasks.par_sort_unstable_by_key(|task| (Reverse(task.instructions), task.function.index()));
        tasks.dedup_by_key(|task| task.function);
        tasks
    }

    pub(super) fn is_skipped(&self, id: GlobalId) -> bool {
        self.pipeline.skips(&self.cx, &self.module.globals[id])
    }

    /// Returns the outcomes of the functions that changed or failed.
    fn run_jobs(&self, tasks: &[Task]) -> Vec<Vec<(GlobalId, Outcome)>> {
        let size = |tasks: &[Task]| tasks.iter().map(|task| task.instructions as u64).sum();
        let (jobs, total) = (batch(tasks), size(tasks));
        let (next, done) = (AtomicUsize::new(0), AtomicU64::new(0));
        // Rayon would give each thread its own stretch of the jobs; the counter keeps their order.
        let outcomes = (0..jobs.len()).into_par_iter().with_max_len(1).map(|_| {
            let job = jobs[next.fetch_add(1, Relaxed)];
            let outcomes = self.run_job(job);
            let done = done.fetch_add(size(job), Relaxed) + size(job);
            self.report(Progress { phase: Phase::Optimize, done, total });
            outcomes
        });
        outcomes.collect()
    }

    fn run_job(&self, job: &[Task]) -> Vec<(GlobalId, Outcome)> {
        let (db, steps) = (self.database(), Vec::from_iter(self.pipeline.steps()));
        let (mut outcomes, mut log) = (Vec::new(), Vec::with_capacity(job.len()));
        for &Task { function, .. } in job {
            let outcome = self.check_cancelled().and_then(|()| {
                let compute = || {
                    self.run_pipeline(&db, function)
                        .map(|body| Product { body, remarks: Vec::new() })
                };
                Ok(self.through_cache(&steps, &self.definition(function).body, compute)?.body)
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
        let original = self.original(db, id);
        let (mut version, function) = (original, Some((&*self.cx, self.module.globals[id].label)));
        // A body was verified when it was read, and needs it again only once a pass changed it.
        let mut unverified_pass = None;
        for step in self.pipeline.steps() {
            if let Step::Pass(pass) = step {
                let run = || db::run_pass(db, version, pass).version;
                let next = contain_panic(pass.name(), function, run)?;
                if next != version {
                    (version, unverified_pass) = (next, Some(pass));
                }
            } else if let Some(pass) = unverified_pass.take() {
                contain_panic("verify", function, || self.verify(db, id, version, pass))??;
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

/// Salsa stores nothing for a query that panicked, so the database stays sound.
pub(super) fn contain_panic<T>(
    pass: &str,
    function: Option<(&Context, Label)>,
    run: impl FnOnce() -> T,
) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(run)).map_err(|payload| {
        let formatted = payload.downcast_ref::<String>().map(String::as_str);
        let cause = formatted.or(payload.downcast_ref::<&str>().copied());
        let cause = cause.unwrap_or("an analysis panicked on another thread");
        let place = function.map(|(cx, label)| format!(" on `@{}`", label.text(cx)));
        Error::new(
            ErrorKind::Pass,
            format!("`{pass}` panicked{}: {cause}", place.unwrap_or_default()),
        )
    })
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
