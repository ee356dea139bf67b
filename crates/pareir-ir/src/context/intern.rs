//! A concurrent table that gives equal values one id.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash, Hasher};
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

use dashmap::{DashMap, Entry};
use rustc_hash::FxBuildHasher;

const RECENT_ENTRIES: usize = 1 << 13;

pub(crate) struct Interner<T> {
    values: boxcar::Vec<T>,
    /// Keyed by hash, so that a value is stored once. A collision moves on to the next key.
    by_hash: DashMap<u64, NonZeroU32, FxBuildHasher>,
    /// Answers for common values without a lock, whose cache line the threads would fight over.
    recent: Box<[AtomicU32]>,
    /// What the values hold, beyond their own size.
    content_bytes: AtomicUsize,
}

impl<T> Default for Interner<T> {
    fn default() -> Self {
        Self {
            content_bytes: AtomicUsize::new(0),
            values: boxcar::Vec::new(),
            by_hash: DashMap::with_hasher_and_shard_amount(FxBuildHasher, 128),
            recent: (0..RECENT_ENTRIES).map(|_| AtomicU32::new(0)).collect(),
        }
    }
}

impl<T> Interner<T> {
    #[inline]
    pub(crate) fn get(&self, id: NonZeroU32) -> &T {
        &self.values[id.get() as usize - 1]
    }

    pub(crate) fn bytes(&self) -> usize {
        self.values.count() * (size_of::<T>() + size_of::<(u64, NonZeroU32)>())
            + self.content_bytes.load(Ordering::Relaxed)
    }

    #[inline]
    pub(crate) fn intern<Key>(&self, key: &Key, to_owned: impl FnOnce(&Key) -> T) -> NonZeroU32
    where
        Key: Hash + Eq + ?Sized,
        T: Borrow<Key>,
    {
        let mut hash = FxBuildHasher.hash_one(key);
        let recent = &self.recent[hash as usize % RECENT_ENTRIES];
        if let Some(id) = NonZeroU32::new(recent.load(Ordering::Acquire))
            && self.get(id).borrow() == key
        {
            return id;
        }
        let id = loop {
            match self.by_hash.entry(hash) {
                Entry::Occupied(entry) if self.get(*entry.get()).borrow() == key => {
                    break *entry.get();
                }
                Entry::Occupied(_) => hash = hash.wrapping_add(1),
                Entry::Vacant(entry) => {
                    self.content_bytes.fetch_add(ByteCount::of(key), Ordering::Relaxed);
                    let index = self.values.push(to_owned(key));
                    let id = u32::try_from(index + 1).ok().and_then(NonZeroU32::new);
                    break *entry.insert(id.expect("fewer than 2^32 values are interned"));
                }
            }
        };
        recent.store(id.get(), Ordering::Release);
        id
    }
}

/// Measures any value by how much of it there is to hash.
struct ByteCount(usize);

impl ByteCount {
    fn of(value: &(impl Hash + ?Sized)) -> usize {
        let mut count = Self(0);
        value.hash(&mut count);
        count.0
    }
}

impl Hasher for ByteCount {
    fn write(&mut self, bytes: &[u8]) {
        self.0 += bytes.len();
    }

    fn finish(&self) -> u64 {
        self.0 as u64
    }
}
