//! The record of the work that a session did.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use pareir_db::{Counters, Executions};
use pareir_ir::{Context, Label};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::Phase;

#[derive(Clone, Default)]
pub(crate) struct Work {
    /// Has no entry for a function on which nothing ran.
    executions: FxHashMap<Label, Executions>,
    /// The analyses of the whole module, which count for no function.
    pub(crate) module_executions: Executions,
    counters: Counters,
    cache_hits: u64,
    cache_misses: u64,
    pub(crate) time: BTreeMap<Phase, Duration>,
}

impl Work {
    pub(crate) fn record(&mut self, function: Label, executions: Executions) {
        if !executions.is_empty() {
            *self.executions.entry(function).or_default() += executions;
        }
    }

    pub(crate) fn count_cache_lookup(&mut self, is_hit: bool) {
        if is_hit {
            self.cache_hits += 1;
        } else {
            self.cache_misses += 1;
        }
    }

    pub(crate) fn count_cache_hits(&mut self, count: usize) {
        self.cache_hits += count as u64;
    }

    pub(crate) fn functions(&self) -> impl Iterator<Item = Label> {
        self.executions.keys().copied()
    }

    pub(crate) fn take_counters(&mut self) -> Counters {
        std::mem::take(&mut self.counters)
    }

    pub(crate) fn count(&mut self, counters: Counters) {
        for (key, count) in counters {
            *self.counters.entry(key).or_default() += count;
        }
    }
}

/// The work done between two calls of [`Session::take_stats`](crate::Session::take_stats). A
/// result that was reused counts for nothing.
#[derive(Clone)]
pub struct Stats {
    pub(crate) cx: Arc<Context>,
    pub(crate) functions_total: usize,
    pub(crate) functions_recomputed: usize,
    pub(crate) work: Work,
}

impl Stats {
    /// How many functions the module defines, as it was loaded.
    pub fn functions_total(&self) -> usize {
        self.functions_total
    }

    /// On how many of those a pass or an analysis ran.
    pub fn functions_recomputed(&self) -> usize {
        self.functions_recomputed
    }

    /// How often each query ran, by its name: `dominators`, for example. Which queries there are
    /// can change from one release to the next.
    pub fn queries(&self) -> BTreeMap<&str, u64> {
        let mut total = self.work.module_executions;
        self.work.executions.values().for_each(|&executions| total += executions);
        total.iter().collect()
    }

    /// The name of each recomputed function, with the queries that ran for it. Those that passes
    /// made are included. Functions with the same control flow share some results, which count for
    /// whichever asked first.
    pub fn queries_by_function(&self) -> BTreeMap<String, BTreeMap<&str, u64>> {
        let entries = self.work.executions.iter().map(|(label, executions)| {
            let ran = executions.iter().filter(|&(_, count)| count > 0);
            (label.text(&self.cx).into_owned(), ran.collect())
        });
        entries.collect()
    }

    /// The total that `pass` has counted under this name.
    pub fn counter(&self, pass: &str, counter: &str) -> u64 {
        let mut counters = self.work.counters.iter();
        counters.find(|&(&key, _)| key == (pass, counter)).map_or(0, |(_, &total)| total)
    }

    /// How many results were taken from the [`Cache`](crate::Cache).
    pub fn cache_hits(&self) -> u64 {
        self.work.cache_hits
    }

    /// How many results the [`Cache`](crate::Cache) lacked.
    pub fn cache_misses(&self) -> u64 {
        self.work.cache_misses
    }

    /// The wall time spent in `phase`.
    pub fn time(&self, phase: Phase) -> Duration {
        self.work.time.get(&phase).copied().unwrap_or_default()
    }

    /// The JSON object that `pareir opt --stats` writes, with `functions.total`,
    /// `functions.recomputed`, `cache.hits`, `cache.misses`, `queries.<name>`,
    /// `passes.<name>.<counter>` and `seconds.<phase>`.
    pub fn to_json(&self) -> String {
        let seconds = [Phase::Read, Phase::Optimize, Phase::Write]
            .map(|phase| (phase.name(), self.time(phase).as_secs_f64()));
        let stats = json!({
            "functions": {
                "total": self.functions_total(),
                "recomputed": self.functions_recomputed(),
            },
            "cache": { "hits": self.cache_hits(), "misses": self.cache_misses() },
            "queries": self.queries(),
            "passes": counters_to_json(&self.work.counters),
            "seconds": Value::from_iter(seconds),
        });
        format!("{stats:#}\n")
    }
}

/// What each pass counted.
pub(crate) fn counters_to_json(counters: &Counters) -> Value {
    let mut passes = json!({});
    for (&(pass, counter), &count) in counters {
        passes[pass][counter] = count.into();
    }
    passes
}

impl fmt::Debug for Stats {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_json().trim_end())
    }
}
