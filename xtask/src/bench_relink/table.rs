//! What the tables of this benchmark share.

use crate::bench::report::time;
use crate::lto::Stats;
pub(super) use crate::table::{geometric_mean, heading, row};

/// Reports one link through pareir as soon as it is done, on standard error.
pub(super) fn progress(what: &str, stats: &Stats) {
    let stages = stats.stages.iter().map(|stage| format!("{} {:.3}", stage.name, stage.seconds));
    eprintln!(
        "{what}: {} ({} of processor time), {} jobs; {}",
        time(stats.cost.seconds),
        time(stats.cost.cpu_seconds),
        jobs(stats),
        stages.collect::<Vec<_>>().join(", ")
    );
}

pub(super) fn jobs(stats: &Stats) -> String {
    format!("{} of {}", stats.jobs_run, stats.total_jobs)
}

/// The upper median by `seconds`. There must be at least one item.
pub(super) fn median<T>(mut items: Vec<T>, seconds: impl Fn(&T) -> f64) -> T {
    items.sort_by(|left, right| seconds(left).total_cmp(&seconds(right)));
    items.swap_remove(items.len() / 2)
}
