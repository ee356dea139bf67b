//! Reports on a request that is under way.

use std::time::Instant;

use crate::engine::Engine;

/// A kind of work that a [`Session`](crate::Session) does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Phase {
    /// Reading and verifying input, and finding what changed.
    Read,
    /// Running a pipeline.
    Optimize,
    /// Writing output.
    Write,
}

impl Phase {
    /// The phase's key in [`Stats::to_json`](crate::Stats::to_json): `read`, for example.
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Optimize => "optimize",
            Self::Write => "write",
        }
    }
}

/// What [`Session::on_progress`](crate::Session::on_progress) reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// What the session is doing.
    pub phase: Phase,
    /// How much of `total` is done.
    pub done: u64,
    /// The size of the phase's work in no fixed unit, or 0 while that is unknown.
    pub total: u64,
}

pub(crate) type ProgressCallback = Box<dyn Fn(Progress) + Send + Sync>;

impl Engine {
    pub(crate) fn report(&self, progress: Progress) {
        if let Some(callback) = &self.progress {
            callback(progress);
        }
    }

    pub(crate) fn begin(&self, phase: Phase) -> Stopwatch {
        self.report(Progress { phase, done: 0, total: 0 });
        let _span = tracing::info_span!("phase", name = phase.name()).entered();
        Stopwatch { phase, start: Instant::now(), _span }
    }

    pub(crate) fn end(&self, Stopwatch { phase, start, .. }: Stopwatch) {
        *self.work().time.entry(phase).or_default() += start.elapsed();
    }
}

#[must_use]
pub(crate) struct Stopwatch {
    phase: Phase,
    start: Instant,
    _span: tracing::span::EnteredSpan,
}
