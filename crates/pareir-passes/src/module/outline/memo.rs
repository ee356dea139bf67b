//! Keeps what the selection worked out about sets of regions, for the next run.
//!
//! An edit can change the order of all choices, so they are made anew. Nearly all of them ask about
//! the same regions of the same functions as last time.

use rustc_hash::FxHashMap;

use super::sequence::{Site, TokenSequence};

/// Regions of one length, named in a way that survives edits to other functions.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct Regions {
    length: usize,
    /// For each, the serial of its function and its first position.
    starts: Box<[(u64, u32)]>,
}

impl Regions {
    pub(super) fn new(sequences: &[TokenSequence], sites: &[Site], length: usize) -> Self {
        let start = |site: &Site| (site.sequence(sequences).serial, site.start);
        Self { length, starts: sites.iter().map(start).collect() }
    }
}

/// An `Answer` must depend on the regions and the prices alone.
pub(super) struct Memo<Answer>(FxHashMap<Regions, Entry<Answer>>);

struct Entry<Answer> {
    answer: Answer,
    is_used: bool,
}

impl<Answer> Default for Memo<Answer> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<Answer: Clone> Memo<Answer> {
    pub(super) fn find(&mut self, regions: &Regions) -> Option<Answer> {
        let entry = self.0.get_mut(regions)?;
        entry.is_used = true;
        Some(entry.answer.clone())
    }

    pub(super) fn keep(&mut self, regions: Regions, answer: Answer) {
        self.0.insert(regions, Entry { answer, is_used: true });
    }

    /// Forgets what was neither found nor kept since the last call.
    pub(super) fn forget_unused(&mut self) {
        self.0.retain(|_, entry| std::mem::take(&mut entry.is_used));
    }
}
