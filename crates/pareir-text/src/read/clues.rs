//! What the spellings in a text say about its dialect. All of its parsers note them in one place.

use std::sync::atomic::{AtomicBool, Ordering};

use pareir_ir::Dialect;

#[derive(Default)]
pub(super) struct Clues {
    opaque_pointer: AtomicBool,
    spelling_from_23: AtomicBool,
}

impl Clues {
    /// Notes that `ptr` turned up in what was taken for the typed-pointer dialect.
    pub(super) fn note_opaque_pointer(&self) {
        self.opaque_pointer.store(true, Ordering::Relaxed);
    }

    pub(super) fn met_opaque_pointer(&self) -> bool {
        self.opaque_pointer.load(Ordering::Relaxed)
    }

    /// Notes a spelling that only `oldest` and later dialects have.
    pub(super) fn note_dialect(&self, oldest: Dialect) {
        // Reading first keeps the threads from taking the cache line from each other.
        if oldest == Dialect::From23 && self.dialect().is_none() {
            self.spelling_from_23.store(true, Ordering::Relaxed);
        }
    }

    /// The dialect that the text needs, or `None` if every dialect has all the spellings so far.
    pub(super) fn dialect(&self) -> Option<Dialect> {
        self.spelling_from_23.load(Ordering::Relaxed).then_some(Dialect::From23)
    }
}
