//! Finds the runs of instructions that occur in several places.
//!
//! Each function is a sequence of *tokens*, one for each instruction. A token is the operation and
//! its types. Its *wiring* says which of the values in it the run has mentioned before, and where.
//!
//! ```text
//!      @f                      @g                      @h
//!  0   %a = load i32, ptr %p   %a = load i32, ptr %p   %a = load i32, ptr %p
//!  1   %b = mul i32 %a, 10     %b = mul i32 %a, 60     %b = mul i32 %a, 10
//!  2   %c = add i32 %b, %a     %c = add i32 %b, %a     %c = add i32 %b, %n
//!  3   ret void                unreachable             ret void
//! ```
//!
//! A cursor is put at every instruction, and those with the same first token form a group. The
//! cursors of a group read on together, and the group splits where they read different things.
//! This walks a suffix tree without building it. For the three cursors at the loads:
//!
//! | Length | They read | So |
//! |---|---|---|
//! | 1 | `load` from a new value | The group is f, g, h |
//! | 2 | `mul` of the loaded value by a constant | It holds: the constant can be a parameter |
//! | 3 | `add` of `%b` and `%a`, but in `@h` of a new value | It splits into f, g and a lone h |
//! | 4 | `ret` and `unreachable` | f, g splits too, and no group is left |
//!
//! Each group is priced at every length at which it holds, and reports the best one, if any pays.
//! Counting instructions, that gives two [`Repeat`]s here: 2 instructions in f, g and h, and 3 in f
//! and g. Repeats may overlap; `select` chooses among them. The search runs once for each
//! [`Strictness`], and the exact run finds the loads and multiplications of f and h alone.
//!
//! # What the search promises
//!
//! 1. The sites of a repeat are regions with equal tokens and wiring, in order. Only a collision of
//!    64-bit hashes can break this, and `group` compares the code itself before any is changed.
//! 2. A repeat of up to [`LONGEST_WITH_ALL_SITES`] instructions lists every such region that starts
//!    where this round looks.
//! 3. When gains are counted in instructions, any set of equal regions is covered by a reported
//!    repeat, which starts where those runs do and gains at least as much, unless it is pruned:
//!    - the same token comes before all of the runs, so they are the suffix of a longer repeat;
//!    - it is longer than [`LONGEST_WITH_ALL_SITES`], or than [`LONGEST_EXACT`] in the exact run;
//!    - it needs more than [`MAX_PARAMETERS`] parameters.
//!
//! When gains are counted in bytes, a few sites stand for the whole group in some estimates, so the
//! third promise is only nearly kept. The tests check all three against a slow twin.

mod appraisal;
mod index;
mod succession;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash, Hasher};
use std::hint::black_box;
use std::num::NonZeroU64;
use std::ops::Range;

use pareir_analysis::{Candidate, RegionCandidates, Role};
use rustc_hash::FxBuildHasher;

use self::appraisal::Appraisal;
use self::index::Parts;
use self::succession::{Renumbering, inherit};
use super::constants::Strictness;
use super::price::Prices;
use super::sequence::{Site, TokenSequence};
use crate::Driver;

/// More parameters cost more than any region saves, and make signatures absurd under `no-cost`.
pub(super) const MAX_PARAMETERS: usize = 24;
/// A long repeat would be read again from each of its instructions. So a suffix of a repeat is
/// followed only this far, if it starts in the middle of a block.
const LONGEST_INNER_SUFFIX: usize = 12;
/// A suffix that starts at the edge of a block is often a better region than the whole repeat, and
/// is followed this far.
const LONGEST_BLOCK_SUFFIX: usize = 384;
/// The exact search stops at this length. Longer repeats have so few copies that an estimate finds
/// those with equal constants.
const LONGEST_EXACT: usize = 8;
/// In code that repeats with a short period, nearly all candidates overlap others. At this length,
/// and each time it doubles, a group drops the candidates that overlap an earlier one.
const LONGEST_WITH_ALL_SITES: usize = 16;
/// How many tokens are fetched from memory together.
const FETCHED: usize = 32;
/// A group with fewer sites is quicker to search again than to keep in parts.
const SMALLEST_BRANCH: usize = 48;

/// Regions with the same tokens and wiring, which are likely to pay.
#[derive(Debug, PartialEq)]
pub(super) struct Repeat {
    /// Where the regions start, in order. They may overlap.
    pub(super) sites: Vec<Site>,
    pub(super) length: usize,
    pub(super) inputs: usize,
    pub(super) exits: usize,
    pub(super) gain: u64,
}

/// A hash of a token.
type Key = NonZeroU64;

/// A candidate that grows by one token at a time.
#[derive(Clone, Copy)]
struct Cursor {
    function: u32,
    candidate: Candidate,
    /// The token that was read last, with its wiring; `None` once the candidate cannot grow.
    key: Option<Key>,
    /// The token before the candidate, without its wiring.
    before: Option<Key>,
}

impl Cursor {
    fn site(self) -> Site {
        Site { function: self.function, start: self.candidate.positions().start as u32 }
    }
}

/// What the candidates of a group have in common.
#[derive(Clone, Copy, Default)]
struct Prefix {
    length: usize,
    /// How many values come from outside.
    inputs: usize,
    /// How many blocks outside are branched to.
    destinations: usize,
}

/// Two or more cursors that have read the same tokens: `prefix`, and then their `key`.
struct CursorGroup<'a> {
    cursors: &'a mut [Cursor],
    prefix: Prefix,
}

fn all_preceded_by_same_token(mut cursors: impl Iterator<Item = Cursor>) -> bool {
    let before = cursors.next().and_then(|first| first.before);
    before.is_some() && cursors.all(|cursor| cursor.before == before)
}

fn all_read_same_token(mut cursors: impl Iterator<Item = Cursor>) -> bool {
    let key = cursors.next().and_then(|first| first.key);
    key.is_some() && cursors.all(|cursor| cursor.key == key)
}

/// Why the cursors of a group stopped reading together.
#[derive(PartialEq, Eq)]
enum Stop {
    /// They read different tokens, or reached the end.
    Split,
    /// No longer repeat that starts here is worth looking for.
    Pruned,
}

/// The functions of one round, and the repeats in them.
#[derive(Default)]
pub(super) struct Index {
    pub(super) sequences: Vec<TokenSequence>,
    /// The groups of first tokens, for each strictness.
    roots: [Parts; Strictness::ALL.len()],
    last_serial: u64,
}

impl Index {
    /// Searches `sequences`, as far as they differ from the last ones. `prices` must be the same.
    pub(super) fn update(
        &mut self,
        mut sequences: Vec<TokenSequence>,
        prices: &Prices,
        driver: &dyn Driver,
    ) {
        let (numbers, new_functions) =
            inherit(&self.sequences, &mut sequences, &mut self.last_serial);
        self.sequences = sequences;
        self.renumber(&numbers, driver);

        let sequences = &self.sequences;
        let candidates = &Vec::from_iter(sequences.iter().map(TokenSequence::candidates));
        driver.parallel_map(&new_functions, |&function| {
            sequences[function as usize].token_hashes(Strictness::Loose);
        });
        let token_hashes = Strictness::ALL.map(|strictness| {
            Vec::from_iter(sequences.iter().map(|sequence| sequence.token_hashes(strictness)))
        });
        let smallest_branch = if driver.runs_again() { SMALLEST_BRANCH } else { usize::MAX };
        let searches = Strictness::ALL.map(|strictness| Search {
            sequences,
            candidates,
            prices,
            token_hashes: &token_hashes[strictness as usize],
            strictness,
            smallest_branch,
        });

        let first_tokens = searches.map(|search| {
            driver.parallel_map(&new_functions, |&function| search.first_tokens(function))
        });
        let trees = searches.into_iter().zip(&mut self.roots).zip(first_tokens).collect();
        let jobs = driver.parallel_map_owned(trees, |((search, root), tokens)| {
            let groups = root.outdated(tokens.into_iter().flatten());
            Vec::from_iter(groups.map(|(node, sites)| (search, node, sites)))
        });
        let mut jobs = Vec::from_iter(jobs.into_iter().flatten());
        // The largest groups go first, so that no thread is left with one at the end.
        jobs.sort_by_key(|(_, node, sites)| (Reverse(sites.len()), node.rank()));
        driver.parallel_map_owned(jobs, |(search, node, sites)| {
            node.update(search, search.cursors_after(&sites, 1), Prefix::default());
        });
    }

    fn renumber(&mut self, numbers: &Renumbering, driver: &dyn Driver) {
        let nodes = self.roots.iter_mut().flat_map(Parts::nodes_mut);
        driver.parallel_map_owned(nodes.collect(), |node| node.renumber(numbers));
    }

    /// In an order that depends on the functions alone, since it breaks ties.
    pub(super) fn repeats(&self, driver: &dyn Driver) -> Vec<&Repeat> {
        let mut nodes = Vec::new();
        for (strictness, root) in self.roots.iter().enumerate() {
            let fruitful = root.nodes().filter(|node| node.may_have_repeats());
            nodes.extend(fruitful.map(|node| (strictness, node)));
        }
        nodes.sort_by_key(|&(strictness, node)| {
            let (size, first_site) = node.rank();
            (size, strictness, first_site)
        });
        driver.parallel_map_owned(nodes, |(_, node)| node.all_repeats()).concat()
    }
}

/// The search at one strictness. Its lists have one entry for each function.
#[derive(Clone, Copy)]
struct Search<'a> {
    sequences: &'a [TokenSequence],
    /// The candidates of `sequences`, which the search reads too often to go through two pointers.
    candidates: &'a [&'a RegionCandidates],
    prices: &'a Prices<'a>,
    strictness: Strictness,
    token_hashes: &'a [&'a [u64]],
    /// How many sites a group needs for the index to keep its parts.
    smallest_branch: usize,
}

impl Search<'_> {
    /// Each site of `function` at which a region may start, with its first token.
    fn first_tokens(self, function: u32) -> Vec<(Key, Site)> {
        let starts = self.sequences[function as usize].starts();
        let mut tokens = Vec::with_capacity(starts.len());
        for &start in starts {
            let site = Site { function, start };
            if let Some(Cursor { key: Some(key), .. }) = self.cursor_at(site) {
                tokens.push((key, site));
            }
        }
        tokens
    }

    /// The repeats at `cursors`, which have all read `prefix` and then the same token.
    fn explore(self, cursors: &mut [Cursor], prefix: Prefix) -> Vec<Repeat> {
        let mut repeats = Vec::new();
        let mut pending =
            Vec::from_iter((cursors.len() > 1).then_some(CursorGroup { cursors, prefix }));
        while let Some(mut group) = pending.pop() {
            let mut appraisal = Appraisal::default();
            let stop = self.read_together(&mut group, &mut appraisal);
            repeats.extend(appraisal.best);

            let CursorGroup { cursors, prefix } = group;
            if stop == Stop::Split && cursors.len() > 2 {
                cursors.sort_by_key(|cursor| cursor.key);
                for part in cursors.chunk_by_mut(|left, right| left.key == right.key) {
                    if part.len() > 1 && part[0].key.is_some() {
                        pending.push(CursorGroup { cursors: part, prefix });
                    }
                }
            }
        }
        repeats
    }

    /// Advances the cursors for as long as they read the same tokens, and appraises each length.
    #[inline]
    fn read_together(self, group: &mut CursorGroup, appraisal: &mut Appraisal) -> Stop {
        let is_suffix = all_preceded_by_same_token(group.cursors.iter().copied());
        loop {
            self.extend(&mut group.prefix, group.cursors[0]);
            let prefix = group.prefix;
            if is_suffix && self.is_better_from_before(group.cursors[0], prefix.length) {
                return Stop::Pruned;
            }
            appraisal.consider(self, group.cursors, prefix);
            if self.is_last_length(prefix) {
                return Stop::Pruned;
            }
            self.advance_all(group.cursors, prefix.length);
            if !all_read_same_token(group.cursors.iter().copied()) {
                return Stop::Split;
            }
        }
    }

    fn is_last_length(self, prefix: Prefix) -> bool {
        let is_longest = self.strictness == Strictness::Exact && prefix.length == LONGEST_EXACT;
        // The count of inputs falls again where a phi's value turns out to be made inside.
        is_longest || prefix.inputs > 2 * MAX_PARAMETERS
    }

    /// Whether the candidate at `cursor` is left to the repeat that starts one token earlier. All
    /// candidates of its group must follow the same token.
    fn is_better_from_before(self, cursor: Cursor, length: usize) -> bool {
        let Range { start, end } = cursor.candidate.positions();
        let insts = &self.candidates[cursor.function as usize].insts;
        let before = &insts[start - 1];
        let first = &insts[start];
        if first.starts_block || first.is_terminator || before.is_phi {
            return length > LONGEST_BLOCK_SUFFIX;
        }
        length > LONGEST_INNER_SUFFIX
            || before.users.is_some_and(|users| (users.first as usize) < end)
    }

    /// Adds to `prefix` the token that `cursor` read last.
    fn extend(self, prefix: &mut Prefix, cursor: Cursor) {
        let candidates = cursor.site().sequence(self.sequences).candidates();
        let Range { start, end } = cursor.candidate.positions();
        for (role, distance) in candidates.wiring(start, end - 1) {
            match (role, distance) {
                (Role::Operand, 0) => prefix.inputs += 1,
                (Role::Destination, 0) => prefix.destinations += 1,
                // A value or block that was mentioned ahead turns out to be inside.
                (Role::Result, 1..) if !candidates.insts[end - 1].is_terminator => {
                    prefix.inputs -= 1
                }
                (Role::Label, 1..) => prefix.destinations -= 1,
                _ => {}
            }
        }
        prefix.length += 1;
    }

    fn cursors_after(self, sites: &[Site], length: usize) -> Vec<Cursor> {
        let mut cursors = Vec::with_capacity(sites.len());
        for chunk in sites.chunks(FETCHED) {
            for site in chunk {
                self.fetch(site.function, site.start as usize);
            }
            cursors.extend(chunk.iter().map(|&site| self.cursor_after(site, length)));
        }
        cursors
    }

    /// A cursor that has read `length` tokens from `site`, or has tried to read the last of them.
    #[inline]
    fn cursor_after(self, site: Site, length: usize) -> Cursor {
        let mut cursor = self.cursor_at(site).expect("a region may start at a site");
        (1..length).for_each(|_| self.advance(&mut cursor));
        cursor
    }

    /// A cursor that has read the token at `site`, if a region may start there.
    fn cursor_at(self, site: Site) -> Option<Cursor> {
        let function = site.function as usize;
        let start = site.start as usize;
        let candidates = self.candidates[function];
        let candidate = candidates.start_at(start)?;
        let has_token_before = start > 0 && candidates.insts[start - 1].token.is_some();
        let before = has_token_before.then(|| Key::MIN | self.token_hashes[function][start - 1]);
        let mut cursor = Cursor { function: site.function, candidate, key: None, before };
        self.advance(&mut cursor);
        Some(cursor)
    }

    /// Has each of `cursors`, whose candidates are `length` long, read one more token.
    fn advance_all(self, cursors: &mut [Cursor], length: usize) {
        let drops_overlaps = length >= LONGEST_WITH_ALL_SITES && length.is_power_of_two();
        let mut last_kept: Option<Site> = None;
        for chunk in cursors.chunks_mut(FETCHED) {
            for cursor in &*chunk {
                self.fetch(cursor.function, cursor.candidate.positions().end);
            }
            for cursor in chunk {
                let site = cursor.site();
                if drops_overlaps && last_kept.is_some_and(|kept| kept.overlaps(site, length)) {
                    cursor.key = None;
                } else {
                    last_kept = Some(site);
                    self.advance(cursor);
                }
            }
        }
    }

    #[inline]
    fn advance(self, cursor: &mut Cursor) {
        let candidates = self.candidates[cursor.function as usize];
        let Range { start, end } = cursor.candidate.positions();
        let Some(grown) = candidates.grow(cursor.candidate) else {
            cursor.key = None;
            return;
        };
        let mut hasher = FxBuildHasher.build_hasher();
        self.token_hashes[cursor.function as usize][end].hash(&mut hasher);
        candidates.wiring(start, end).for_each(|(_, distance)| distance.hash(&mut hasher));
        cursor.candidate = grown;
        cursor.key = Some(Key::MIN | hasher.finish());
    }

    /// Brings a token into the processor's cache. The search mostly waits for memory, and a run of
    /// these calls, which has no branch to mispredict, waits for many tokens at once.
    #[inline]
    fn fetch(self, function: u32, position: usize) {
        if let Some(&token_hash) = self.token_hashes[function as usize].get(position) {
            let mut wiring = self.candidates[function as usize].wiring(position, position);
            black_box((token_hash, wiring.next_back()));
        }
    }
}
