//! Numbers the rewrites of a pipeline, and skips those past a limit.

use std::sync::{Mutex, PoisonError};

use pareir_ir::{Context, Label};
use rustc_hash::FxHashSet;

/// One rewrite can touch most of the module.
const MOST_NAMES: usize = 8;

pub(crate) struct Bisection {
    limit: usize,
    /// One for each rewrite so far.
    lines: Mutex<Vec<String>>,
}

impl Bisection {
    pub(crate) fn new(limit: usize) -> Self {
        Self { limit, lines: Mutex::default() }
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
        let number = lines.len() + 1;
        let is_done = number <= self.limit;
        let fate = if is_done { "done" } else { "skipped" };
        lines.push(format!("rewrite {number} {fate}: {pass} on {names}"));
        is_done
    }

    pub(crate) fn into_lines(self) -> Vec<String> {
        self.lines.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
