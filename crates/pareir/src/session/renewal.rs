//! Keeps the memory of a session that lives long in proportion to its module.
//!
//! Names, constants, shapes and the results for functions that are gone cannot be freed one by
//! one. So once edits may have left as much behind as the module needs, the session starts afresh.
//! That takes so many edits that each pays only a small share of the cold run.

use super::Session;

/// A small module is not worth starting afresh until it has left this much behind.
const SLACK_BYTES: usize = 8 << 20;
/// What the queries about a function can leave behind, for it and for each of its instructions.
const BYTES_PER_FUNCTION: usize = 4096;
const BYTES_PER_INSTRUCTION: usize = 64;

#[derive(Default)]
pub(super) struct Growth {
    /// The estimate after the first module was optimized.
    baseline: Option<usize>,
    /// For every version of every function so far.
    function_bytes: usize,
}

impl Growth {
    pub(super) fn add_function(&mut self, instructions: usize) {
        self.function_bytes += BYTES_PER_FUNCTION + instructions * BYTES_PER_INSTRUCTION;
    }
}

impl Session {
    /// An empty session with the same settings, if this one has grown too large.
    pub(super) fn successor(&mut self) -> Option<Self> {
        let bytes = self.cx.interned_bytes() + self.growth.function_bytes;
        if self.growth.function_bytes > 0 {
            self.growth.baseline.get_or_insert(bytes);
        }
        (bytes > 3 * self.growth.baseline.unwrap_or(0) + SLACK_BYTES).then(|| Self {
            cache: self.cache.clone(),
            is_cancelled: self.is_cancelled.clone(),
            ..Self::on_pool(self.pool.clone())
        })
    }

    pub(super) fn hand_over_to(&mut self, successor: Self) {
        let old = std::mem::replace(self, successor);
        self.work().time = std::mem::take(&mut old.work().time);
        self.progress = old.progress;
    }
}
