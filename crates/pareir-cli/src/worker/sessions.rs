//! The warm sessions of a worker.

use std::collections::VecDeque;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use pareir::Session;

use crate::arguments::Source;

/// What a session counts as, however small its input: it has threads and tables of its own.
const LEAST_BYTES: u64 = 256 << 10;

/// An input and its output.
pub(super) type Key = (PathBuf, PathBuf);

pub(super) struct Sessions {
    /// The most recently used comes first. Each has the size of its input.
    warm: VecDeque<(Key, u64, Session)>,
    most_bytes: u64,
}

impl Sessions {
    pub(super) fn new(most_bytes: u64) -> Self {
        Self { warm: VecDeque::new(), most_bytes }
    }

    /// Drops those used longest ago until the others fit beside this one.
    pub(super) fn get(&mut self, key: Key, source: &Source) -> Result<&mut Session> {
        let known = self.warm.iter().position(|it| it.0 == key).and_then(|it| self.warm.remove(it));
        let session =
            known.map_or_else(|| Session::with_threads(source.thread_count()), |it| Ok(it.2))?;
        let bytes = fs::metadata(&source.input).map_or(0, |it| it.len()).max(LEAST_BYTES);
        let mut total = bytes;
        self.warm.retain(|&(_, bytes, _)| {
            total += bytes;
            total <= self.most_bytes
        });
        self.warm.push_front((key, bytes, session));
        Ok(&mut self.warm[0].2)
    }
}
