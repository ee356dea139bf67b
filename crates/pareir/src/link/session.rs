//! What one link of a program leaves in memory for the next.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{fmt, mem};

use pareir_ir::{Context, Module};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

use crate::engine::Memories;
use crate::session::expect_no_edits;
use crate::{Error, Pipeline, Session};

const MOST_GROWTH: usize = 3;

/// Holds the modules that the last link read, and what pareir's passes worked out about them. A
/// link's result does not depend on it.
pub struct LinkSession {
    pub(super) session: Session,
    /// By the text of the pipeline.
    memories: Mutex<FxHashMap<String, Memories>>,
    files: Mutex<Files>,
    /// What the context took after the first link.
    first_bytes: Option<usize>,
}

/// The modules in each file, by the digest of its bytes and the way it was read.
#[derive(Default)]
struct Files {
    of_last_link: FxHashMap<(u128, Reading), Vec<Module>>,
    of_this_link: FxHashMap<(u128, Reading), Vec<Module>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Reading {
    AllModules,
    OneModule,
    WithoutDebugInformation,
}

impl LinkSession {
    /// For links that work on this many `threads`; 0 means one for each core.
    pub fn new(threads: usize) -> Result<Self, Error> {
        let (memories, files) = Default::default();
        Ok(Self { session: Session::with_threads(threads)?, memories, files, first_bytes: None })
    }

    /// Keeps nothing for a later link.
    pub(super) fn for_one_link(threads: usize) -> Result<Self, Error> {
        let mut this = Self::new(threads)?;
        expect_no_edits(&mut this.session);
        Ok(this)
    }

    pub(super) fn cx(&self) -> &Context {
        &self.session.engine.cx
    }

    /// Whether links have left so many names and constants behind that a new session is better.
    pub(super) fn is_outgrown(&mut self) -> bool {
        let bytes = self.cx().interned_bytes();
        let has_linked = !locked(&self.files).of_this_link.is_empty();
        has_linked && bytes > MOST_GROWTH * *self.first_bytes.get_or_insert(bytes)
    }

    /// Forgets the files that the last link did not read, and what a failed link counted.
    pub(super) fn begin_link(&self) {
        let mut files = locked(&self.files);
        files.of_last_link = mem::take(&mut files.of_this_link);
        mem::take(&mut *self.session.engine.work());
    }

    /// The modules in `bytes`. Unless the last link had them, `read` reads them in that `way`.
    pub(super) fn modules<Fault>(
        &self,
        bytes: &[u8],
        way: Reading,
        read: impl FnOnce() -> Result<Vec<Module>, Fault>,
    ) -> Result<Vec<Module>, Fault> {
        if !self.session.engine.runs_again {
            return read();
        }
        let key = (xxh3_128(bytes), way);
        let known = locked(&self.files).of_last_link.remove(&key);
        let modules = known.map_or_else(read, Ok)?;
        let copies = modules.clone();
        locked(&self.files).of_this_link.insert(key, modules);
        Ok(copies)
    }

    /// Like [`Self::modules`], for a file of one module.
    pub(super) fn module<Fault>(
        &self,
        bytes: &[u8],
        way: Reading,
        read: impl FnOnce() -> Result<Module, Fault>,
    ) -> Result<Module, Fault> {
        Ok(self.modules(bytes, way, || Ok(vec![read()?]))?.remove(0))
    }

    /// Lends `run` what `pipeline` remembers of its last run.
    pub(super) fn with_memories<T>(
        &self,
        pipeline: &Pipeline,
        run: impl FnOnce(&mut Memories) -> T,
    ) -> T {
        let key = pipeline.to_string();
        let mut memories = locked(&self.memories).remove(&key).unwrap_or_default();
        let answer = run(&mut memories);
        locked(&self.memories).insert(key, memories);
        answer
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl fmt::Debug for LinkSession {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LinkSession").finish_non_exhaustive()
    }
}
