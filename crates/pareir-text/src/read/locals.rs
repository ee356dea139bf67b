//! The names of the body that is being read.

use std::hash::BuildHasher;

use hashbrown::hash_table::{Entry, HashTable};
use pareir_ir::{Code, LocalName, Value};
use rustc_hash::FxBuildHasher;

#[derive(Default)]
pub(super) struct Locals {
    named: HashTable<Named>,
    /// The numbered values, in rising order. Unless the text skips numbers, each is at its own
    /// position.
    numbered: Vec<(u32, Value)>,
}

/// A named value. Its spelling stays in the body. The hash is kept, so that growing the table reads
/// no names.
struct Named {
    hash: u32,
    name: LocalName,
    value: Value,
}

fn hash_of(name: &[u8]) -> u32 {
    FxBuildHasher.hash_one(name) as u32
}

/// Widens a hash to 64 bits, because the table uses both the highest and the lowest bits.
fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

impl Locals {
    pub(super) fn clear(&mut self) {
        self.named.clear();
        self.numbered.clear();
    }

    #[inline]
    pub(super) fn by_name(&self, code: &Code, name: &[u8]) -> Option<Value> {
        Some(self.named.find(spread(hash_of(name)), |entry| code.name(entry.name) == name)?.value)
    }

    #[inline]
    pub(super) fn by_number(&self, number: u32) -> Option<Value> {
        match self.numbered.get(number as usize) {
            Some(&(found, value)) if found == number => Some(value),
            _ if number >= self.next_number() => None,
            _ => {
                let position = self.numbered.binary_search_by_key(&number, |&(number, _)| number);
                let (_, value) = self.numbered[position.ok()?];
                Some(value)
            }
        }
    }

    #[inline]
    pub(super) fn next_number(&self) -> u32 {
        self.numbered.last().map_or(0, |&(last, _)| last.saturating_add(1))
    }

    /// Gives `value` a name, and says whether the name was free.
    #[inline]
    pub(super) fn define_name(&mut self, code: &Code, name: LocalName, value: Value) -> bool {
        let spelling = code.name(name);
        let hash = hash_of(code.name(name));
        let is_same = |entry: &Named| entry.hash == hash && code.name(entry.name) == spelling;
        let Entry::Vacant(free) =
            self.named.entry(spread(hash), is_same, |entry| spread(entry.hash))
        else {
            return false;
        };
        free.insert(Named { hash, name, value });
        true
    }

    #[inline]
    pub(super) fn define_number(&mut self, number: u32, value: Value) {
        self.numbered.push((number, value));
    }
}
