//! A map from digests to blobs, whose entries are read and written together as one pack file.

mod folder;
mod format;
mod jobs;

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

pub use self::folder::{Folder, Usage};
use self::format::{Entry, HEADER};

pub(crate) struct Store {
    folder: Folder,
    name: u128,
    /// The content of the pack file when it was opened.
    file: Vec<u8>,
    /// The entries of `file` by key, the most recently used first.
    old: IndexMap<u128, OldEntry, FxBuildHasher>,
    new: Mutex<Vec<NewEntry>>,
}

struct OldEntry {
    checksum: u64,
    /// Where the blob is in the pack file.
    blob: Range<usize>,
    is_used: AtomicBool,
}

struct NewEntry {
    key: u128,
    blob: Vec<u8>,
}

impl Store {
    /// Reads the pack `name`. A pack that is missing or cannot be read is an empty one.
    pub(crate) fn open(folder: &Folder, name: u128) -> Self {
        let file = folder.read(name).unwrap_or_default();
        let mut old = IndexMap::default();
        let mut rest = file.strip_prefix(HEADER).unwrap_or_default();
        while let Some(Entry { key, checksum, blob }) = Entry::read(&mut rest) {
            let end = file.len() - rest.len();
            let blob = end - blob.len()..end;
            old.insert(key, OldEntry { checksum, blob, is_used: false.into() });
        }
        Self { folder: folder.clone(), name, file, old, new: Mutex::default() }
    }

    /// What `decode` makes of the blob under `key`, if there is one and it is undamaged. The entry
    /// counts as used only if `decode` accepts it.
    pub(crate) fn get<T>(&self, key: u128, decode: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        let old = self.old.get(&key)?;
        let entry = old.in_file(key, &self.file);
        if !entry.is_intact() {
            return None;
        }
        let value = decode(entry.blob)?;
        old.is_used.store(true, Ordering::Relaxed);
        Some(value)
    }

    /// Adds an entry for [`Self::save`] to write, unless `blob` is too long for the format.
    pub(crate) fn insert(&self, key: u128, blob: Vec<u8>) {
        if u32::try_from(blob.len()).is_ok() {
            let mut new = self.new.lock().unwrap_or_else(PoisonError::into_inner);
            new.push(NewEntry { key, blob });
        }
    }

    /// Writes the entries that were added or used. For edits that are undone, older entries fill
    /// the pack up to twice that number, or to twice `usual_count` if that is more.
    pub(crate) fn save(self, usual_count: usize) -> io::Result<()> {
        let mut new = self.new.into_inner().unwrap_or_else(PoisonError::into_inner);
        if new.is_empty() {
            return self.folder.mark_used(self.name);
        }
        new.sort_unstable_by_key(|entry| entry.key);
        new.dedup_by_key(|entry| entry.key);

        let is_replaced = |key| new.binary_search_by_key(key, |entry| entry.key).is_ok();
        let kept = self.old.iter().filter(|&(key, _)| !is_replaced(key));
        let (used, unused): (Vec<_>, Vec<_>) =
            kept.partition(|(_, old)| old.is_used.load(Ordering::Relaxed));
        let current_count = new.len() + used.len();
        let spare_count = 2 * usual_count.max(current_count) - current_count;

        let mut file = HEADER.to_vec();
        for NewEntry { key, blob } in &new {
            Entry::new(*key, blob).write(&mut file);
        }
        for (&key, old) in used.into_iter().chain(unused.into_iter().take(spare_count)) {
            old.in_file(key, &self.file).write(&mut file);
        }
        self.folder.write(self.name, &file)
    }
}

impl OldEntry {
    fn in_file<'a>(&self, key: u128, file: &'a [u8]) -> Entry<'a> {
        Entry { key, checksum: self.checksum, blob: &file[self.blob.clone()] }
    }
}
