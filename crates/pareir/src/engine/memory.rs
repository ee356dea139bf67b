//! What module passes keep from one run of a pipeline to the next.

use std::sync::{Mutex, MutexGuard, PoisonError};

use pareir_passes::PassMemory;
use rustc_hash::FxHashMap;

/// By the position of the pass among the pipeline's segments.
#[derive(Default)]
pub(crate) struct Memories(Mutex<FxHashMap<usize, PassMemory>>);

impl Memories {
    pub(super) fn keep(&self, segment: usize, memory: PassMemory) {
        self.all().insert(segment, memory);
    }

    /// A pass that fails keeps nothing, so it never leaves a memory that is half updated.
    pub(super) fn take(&self, segment: usize) -> Option<PassMemory> {
        self.all().remove(&segment)
    }

    fn all(&self) -> MutexGuard<'_, FxHashMap<usize, PassMemory>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
