//! Shares work out among the threads.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use pareir_db::Database;
use pareir_ir::{Body, GlobalId, Module};
use rayon::prelude::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};

use super::Engine;
use crate::{Phase, Progress};

/// The size of a job, in instructions. It dwarfs the cost of starting one, and is small enough to
/// leave no thread idle for long.
const JOB_SIZE: u64 = 4096;

/// The most jobs that a thread takes at once. Taking tiny ones singly, threads fight over a counter.
const LARGEST_SHARE: usize = 32;
/// A share is small enough for each thread to get this many more.
const LEAST_TURNS: usize = 16;

#[derive(Clone, Copy, Default)]
pub(super) struct Schedule {
    /// One function after the other, in the order given.
    pub(super) is_serial: bool,
    pub(super) reports_progress: bool,
}

/// Neighbours in the list of functions, which share one handle on the database.
struct Job {
    positions: Range<usize>,
    size: u64,
}

impl Engine {
    /// Calls `work` with the position of each of `functions`, and records the queries that it ran.
    /// The answers are in the order of `functions`.
    pub(super) fn for_each_function<Answer: Send + Sync>(
        &self,
        module: &Module,
        functions: &[GlobalId],
        schedule: Schedule,
        work: impl Fn(&Database, usize) -> Answer + Sync,
    ) -> Vec<Answer> {
        let jobs = split_into_jobs(module, functions, schedule);
        let mut largest_first = Vec::from_iter(0..jobs.len());
        largest_first.sort_by_key(|&number| Reverse(jobs[number].size));

        let total = jobs.iter().map(|job| job.size).sum();
        let done = AtomicU64::new(0);
        let answers: Vec<OnceLock<Vec<Answer>>> = jobs.iter().map(|_| OnceLock::new()).collect();
        start_in_order(jobs.len(), |turn| {
            let number = largest_first[turn];
            let job = &jobs[number];
            _ = answers[number].set(self.run_job(module, functions, job, &work));
            if schedule.reports_progress {
                let done = done.fetch_add(job.size, Ordering::Relaxed) + job.size;
                self.report(Progress { phase: Phase::Optimize, done, total });
            }
        });

        let mut in_order = Vec::with_capacity(functions.len());
        for job_answers in answers {
            in_order.extend(job_answers.into_inner().expect("every job ran"));
        }
        in_order
    }

    fn run_job<Answer>(
        &self,
        module: &Module,
        functions: &[GlobalId],
        job: &Job,
        work: impl Fn(&Database, usize) -> Answer,
    ) -> Vec<Answer> {
        let db = self.database();
        let mut answers = Vec::with_capacity(job.positions.len());
        let mut log = Vec::new();
        for position in job.positions.clone() {
            answers.push(work(&db, position));
            let executions = db.take_executions();
            if !executions.is_empty() {
                log.push((module.globals[functions[position]].label, executions));
            }
        }

        let mut record = self.work();
        for (function, executions) in log {
            record.record(function, executions);
        }
        record.count(db.take_counters());
        answers
    }
}

pub(super) fn body_of(module: &Module, function: GlobalId) -> &Arc<Body> {
    &module.globals[function].definition().expect("only a definition has a body").body
}

fn split_into_jobs(module: &Module, functions: &[GlobalId], schedule: Schedule) -> Vec<Job> {
    let mut jobs: Vec<Job> = Vec::new();
    for (position, &id) in functions.iter().enumerate() {
        let size = body_of(module, id).inst_count() as u64;
        match jobs.last_mut() {
            Some(job) if schedule.is_serial || job.size < JOB_SIZE => {
                job.positions.end += 1;
                job.size += size;
            }
            _ => jobs.push(Job { positions: position..position + 1, size }),
        }
    }
    jobs
}

/// Calls `work` with each number below `count`. Jobs start in that order, so the largest can go
/// first, whereas rayon would give each thread a stretch of its own.
///
/// A single job runs on the calling thread, which takes on no other work meanwhile.
pub(super) fn start_in_order(count: usize, work: impl Fn(usize) + Sync) {
    let threads = rayon::current_num_threads().min(count);
    let next = AtomicUsize::new(0);
    let take_jobs = |_thread| {
        let _span = tracing::info_span!("job").entered();
        let mut share = 1;
        loop {
            let start = next.fetch_add(share, Ordering::Relaxed);
            if start >= count {
                break;
            }
            (start..count.min(start + share)).for_each(&work);
            // The first jobs may be large, and the last ones decide how long a thread is idle.
            share = (start.min(count - start) / (LEAST_TURNS * threads)).clamp(1, LARGEST_SHARE);
        }
    };
    match threads {
        0 => {}
        1 => take_jobs(0),
        _ => (0..threads).into_par_iter().with_max_len(1).for_each(take_jobs),
    }
}
