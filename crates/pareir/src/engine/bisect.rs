//! Numbers the rewrites of a pipeline, and skips those past a limit.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use pareir_ir::{Context, Label};
use rustc_hash::FxHashSet;

/// One rewrite can touch most of the module.
const MOST_NAMES: usize = 8;

pub(crate) struct Bisection {
    limit: usize,
    rewrite_count: AtomicUsize,
    /// One for each rewrite since they were last taken.
    lines: Mutex<Vec<String>>,
}

impl Bisection {
    pub(crate) fn new(limit: usize) -> Self {
        Self { limit, rewrite_count: AtomicUsize::new(0), lines: Mutex::default() }
    }

    /// Whether `pass` may do its next rewrite, which is of `symbols`.
    pub(super) fn allows(
        &self,
        cx: &Context,
        pass: &str,
        symbols: impl IntoIterator<Item = Label>,
    ) -> bool {
        let mut seen = FxHashSet::default();
        let mut symbols = symbols.into_iter().filter(|&label| seen.insert(label));
        let name = |label: Label| format!("@{}", label.text(cx).escape_debug());
        let mut names = Vec::from_iter(symbols.by_ref().take(MOST_NAMES).map(name)).join(", ");
        if let others @ 1.. = symbols.count() {
            names += &format!(" and {others} more");
        }

        let mut lines = self.lines.lock().unwrap_or_else(PoisonError::into_inner);
        let number = self.rewrite_count.fetch_add(1, Ordering::Relaxed) + 1;
        let is_done = number <= self.limit;
        let fate = if is_done { "done" } else { "skipped" };
        lines.push(format!("rewrite {number} {fate}: {pass} on {names}"));
        is_done
    }

    /// Whether no further rewrite will be done.
    pub(crate) fn is_at_limit(&self) -> bool {
        self.rewrite_count.load(Ordering::Relaxed) >= self.limit
    }

    pub(crate) fn take_lines(&self) -> Vec<String> {
        std::mem::take(&mut self.lines.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
