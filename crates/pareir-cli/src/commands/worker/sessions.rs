//! The warm sessions of a worker.

use std::collections::VecDeque;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use pareir::Session;

use crate::arguments::Source;

/// A session counts as at least this large, since it has threads and tables of its own.
const LEAST_BYTES: u64 = 256 << 10;

/// Requests with the same key are versions of one module, and share a session.
#[derive(PartialEq)]
pub(super) struct Key {
    pub(super) input: PathBuf,
    pub(super) output: PathBuf,
}

pub(super) struct Sessions {
    /// The most recently used session comes first.
    warm: VecDeque<WarmSession>,
    most_bytes: u64,
}

struct WarmSession {
    key: Key,
    input_bytes: u64,
    session: Session,
}

impl Sessions {
    pub(super) fn new(most_bytes: u64) -> Self {
        Self { warm: VecDeque::new(), most_bytes }
    }

    /// The session for `key`. Those used longest ago are dropped until the rest fit beside it.
    pub(super) fn get(&mut self, key: Key, source: &Source) -> Result<&mut Session> {
        let position = self.warm.iter().position(|warm| warm.key == key);
        let session = match position.and_then(|position| self.warm.remove(position)) {
            Some(warm) => warm.session,
            None => Session::with_threads(source.thread_count())?,
        };
        let file_bytes = fs::metadata(&source.input).map_or(0, |metadata| metadata.len());
        let input_bytes = file_bytes.max(LEAST_BYTES);
        let mut total = input_bytes;
        self.warm.retain(|warm| {
            total += warm.input_bytes;
            total <= self.most_bytes
        });
        self.warm.push_front(WarmSession { key, input_bytes, session });
        Ok(&mut self.warm[0].session)
    }
}
