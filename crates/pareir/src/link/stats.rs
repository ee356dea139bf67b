//! How far a link has come, and where its time went.

use std::mem;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use pareir_db::Counters;
use pareir_toolchain::lld::Task;
use serde_json::{Value, json};

use crate::report::counters_to_json;

/// The steps of a link, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// lld decides which inputs and definitions take part.
    Resolve,
    /// The inputs become one module, and the whole-program passes run on it.
    Merge,
    /// LLVM's link-time pipeline runs on each partition.
    Optimize,
    /// The pipeline runs on the whole program.
    Shrink,
    /// LLVM makes an object of each partition.
    Generate,
    /// lld links the objects.
    Link,
}

const STAGE_NAMES: [&str; 6] = ["resolve", "merge", "optimize", "shrink", "generate", "link"];

/// What a search decides, in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SearchStep {
    /// What LLVM inlines.
    Inlining,
    /// What is outlined and merged.
    Sharing,
    /// How local functions are called.
    Conventions,
    /// The code generator's options for each function.
    CodeGeneration,
}

/// What [`LinkOptions::on_progress`](super::LinkOptions::on_progress) reports.
#[derive(Clone, Copy, Debug)]
pub struct LinkProgress {
    /// What the link is doing.
    pub stage: Stage,
    /// `None` unless it is searching.
    pub search_step: Option<SearchStep>,
    /// How much of `total` is done.
    pub done: u64,
    /// The size of the stage's jobs in no fixed unit, or 0 while none run.
    pub total: u64,
}

/// The work that a link did.
#[derive(Clone, Debug, Default)]
pub struct LinkStats {
    times: [Duration; STAGE_NAMES.len()],
    optimize: JobCounts,
    generate: JobCounts,
    /// Empty if no pass ran, since the whole link was cached.
    pub(super) counters: Counters,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct JobCounts {
    pub(super) total: usize,
    /// The others were found in the cache.
    pub(super) run: usize,
}

impl LinkStats {
    /// Those of both stages.
    pub(super) fn jobs(&self) -> JobCounts {
        let Self { optimize, generate, .. } = self;
        JobCounts { total: optimize.total + generate.total, run: optimize.run + generate.run }
    }

    /// What `pareir link --stats` writes.
    pub fn to_json(&self) -> String {
        let stage = |(name, time): (&&str, &Duration)| json!({ "name": name, "seconds": time.as_secs_f64() });
        let stages: Vec<Value> = STAGE_NAMES.iter().zip(&self.times).map(stage).collect();
        let counts = |JobCounts { total, run }| json!({ "total": total, "run": run });
        let jobs = json!({ "optimize": counts(self.optimize), "generate": counts(self.generate) });
        let passes = counters_to_json(&self.counters);
        format!("{:#}\n", json!({ "stages": stages, "jobs": jobs, "passes": passes }))
    }
}

/// Follows a link that is under way.
pub(super) struct Timeline<'a> {
    on_progress: &'a (dyn Fn(LinkProgress) + Sync),
    state: Mutex<State>,
}

struct State {
    stage: Stage,
    search_step: Option<SearchStep>,
    stage_start: Instant,
    stats: LinkStats,
}

impl<'a> Timeline<'a> {
    pub(super) fn start(on_progress: &'a (dyn Fn(LinkProgress) + Sync)) -> Self {
        let state = State {
            stage: Stage::Resolve,
            search_step: None,
            stage_start: Instant::now(),
            stats: LinkStats::default(),
        };
        Self { on_progress, state: Mutex::new(state) }
    }

    pub(super) fn begin(&self, stage: Stage) {
        self.state().change_stage(stage);
        self.advance(0, 0);
    }

    pub(super) fn advance(&self, done: u64, total: u64) {
        let State { stage, search_step, .. } = *self.state();
        (self.on_progress)(LinkProgress { stage, search_step, done, total });
    }

    pub(super) fn search(&self, step: SearchStep) {
        self.state().search_step = Some(step);
        self.advance(0, 0);
    }

    pub(super) fn count_jobs(&self, task: Task, counts: JobCounts) {
        let stats = &mut self.state().stats;
        let sum = if task == Task::Optimize { &mut stats.optimize } else { &mut stats.generate };
        sum.total += counts.total;
        sum.run += counts.run;
    }

    pub(super) fn finish(self, stats: &mut LinkStats) {
        let mut state = self.state();
        state.change_stage(Stage::Link);
        *stats = LinkStats { counters: mem::take(&mut stats.counters), ..state.stats.clone() };
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn change_stage(&mut self, stage: Stage) {
        self.stats.times[self.stage as usize] += self.stage_start.elapsed();
        self.stage = stage;
        self.stage_start = Instant::now();
    }
}
