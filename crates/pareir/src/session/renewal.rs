//! Keeps the memory of a session that lives long in proportion to its module.
//!
//! Names, constants and the results for old versions of functions cannot be freed one by one. So
//! once edits may have left as much behind as the module needs, the session starts afresh. That
//! takes so many edits that each pays only a small share of the cold run.

use pareir_ir::Body;

use super::{ChangeLog, Session, expect_reloads};
use crate::query::Answers;

/// A small module is not worth starting afresh until it has left this much behind.
const SLACK_BYTES: usize = 8 << 20;
/// What the queries about a version of a function keep, for it and for each of its instructions.
const BYTES_PER_VERSION: usize = 4096;
const BYTES_PER_INSTRUCTION: usize = 512;

#[derive(Default)]
pub(super) struct Growth {
    /// The estimate for the first module.
    baseline: Option<usize>,
    /// For every version of every function so far.
    version_bytes: usize,
}

impl Growth {
    pub(super) fn add_version(&mut self, body: &Body) {
        self.version_bytes += BYTES_PER_VERSION + body.inst_count() * BYTES_PER_INSTRUCTION;
    }

    /// Whether `bytes` are far more than the first module took.
    fn is_outgrown(&mut self, bytes: usize) -> bool {
        if self.version_bytes > 0 {
            self.baseline.get_or_insert(bytes);
        }
        bytes > 2 * self.baseline.unwrap_or(0) + SLACK_BYTES
    }
}

impl Session {
    /// An empty session with the same settings, if this one has grown too large.
    pub(super) fn successor(&mut self) -> Option<Self> {
        let bytes = self.engine.cx.interned_bytes() + self.growth.version_bytes;
        self.growth.is_outgrown(bytes).then(|| {
            let mut successor = Self::on_pool(self.engine.pool.clone());
            successor.engine.runs_again = self.engine.runs_again;
            successor.engine.clear_database();
            expect_reloads(&mut successor);
            successor.engine.cache = self.engine.cache.clone();
            successor.engine.is_cancelled = self.engine.is_cancelled.clone();
            successor
        })
    }

    pub(super) fn hand_over_to(&mut self, successor: Self) {
        let old = std::mem::replace(self, successor);
        self.changes = ChangeLog::between(&old, self);
        self.engine.work().time = std::mem::take(&mut old.engine.work().time);
        self.engine.progress = old.engine.progress;
    }

    /// Without a new module to read, the context must stay. The results of queries can still go.
    pub(super) fn clear_database_if_outgrown(&mut self) {
        if self.growth.is_outgrown(self.growth.version_bytes) {
            self.engine.clear_database();
            self.each_answers().for_each(|answers| *answers = Answers::default());
            self.growth.version_bytes = self.growth.baseline.unwrap_or(0);
        }
    }
}
