//! Numbers the rewrites of a pipeline, and skips those past a limit.

use std::sync::{Mutex, MutexGuard, PoisonError};

use pareir_ir::Label;
use rustc_hash::FxHashSet;

use super::Session;
use crate::{Error, Pipeline};

/// One rewrite can touch most of the module.
const MOST_NAMES: usize = 8;

pub(super) struct Bisection {
    pub(super) limit: usize,
    /// One for each rewrite so far.
    lines: Mutex<Vec<String>>,
}

impl Bisection {
    fn lines(&self) -> MutexGuard<'_, Vec<String>> {
        self.lines.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Session {
    /// Like [`Self::optimize`], but does only the first `limit` rewrites, for finding one that is
    /// at fault. A rewrite is a function pass changing one function, or one decision of a module
    /// pass. Their order depends on the module and the pipeline alone.
    ///
    /// `list` gets a line about each rewrite, done or skipped, even if the pipeline then fails. The
    /// wording may change between releases. The cache is not used.
    ///
    /// ```
    /// let mut session = pareir::Session::new();
    /// session.load("f.ll", b"
    ///     define void @f() { alloca i8 ret void }
    ///     define void @g() { alloca i8 ret void }")?;
    /// session.bisect(&"sroa".parse()?, 1, |line| eprintln!("{line}"))?;
    /// assert!(!session.function_text("f")?.contains("alloca"));
    /// assert!(session.function_text("g")?.contains("alloca"));
    /// # Ok::<(), pareir::Error>(())
    /// ```
    pub fn bisect(
        &mut self,
        pipeline: &Pipeline,
        limit: usize,
        list: impl FnMut(&str),
    ) -> Result<(), Error> {
        let outcome = self.run(pipeline, Some(Bisection { limit, lines: Mutex::default() }));
        // What passes do in passing, such as dropping a module flag, goes with the first rewrite.
        self.is_optimized &= limit > 0;
        let lines = self.bisection.iter().flat_map(|it| std::mem::take(&mut *it.lines()));
        Vec::from_iter(lines).iter().map(String::as_str).for_each(list);
        outcome
    }

    /// Whether `pass` may do its next rewrite, which is of `symbols`.
    pub(super) fn allows(&self, pass: &str, symbols: impl IntoIterator<Item = Label>) -> bool {
        let Some(bisection) = &self.bisection else { return true };
        let mut seen = FxHashSet::default();
        let mut symbols = symbols.into_iter().filter(|&label| seen.insert(label));
        let name = |label: Label| format!("@{}", label.text(&self.cx).escape_debug());
        let mut names = Vec::from_iter(symbols.by_ref().take(MOST_NAMES).map(name)).join(", ");
        if let others @ 1.. = symbols.count() {
            names += &format!(" and {others} more");
        }

        let mut lines = bisection.lines();
        let number = lines.len() + 1;
        let is_done = number <= bisection.limit;
        let fate = if is_done { "done" } else { "skipped" };
        lines.push(format!("rewrite {number} {fate}: {pass} on {names}"));
        is_done
    }
}
