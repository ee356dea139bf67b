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
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash, Hasher};
use std::hint::black_box;
use std::num::NonZeroU64;
use std::ops::Range;

use indexmap::IndexMap;
use pareir_analysis::{Candidate, RegionCandidates, Role};
use rustc_hash::FxBuildHasher;

use self::appraisal::Appraisal;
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

/// Regions with the same tokens and wiring, which are likely to pay.
#[derive(Debug)]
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

impl CursorGroup<'_> {
    fn all_preceded_by_same_token(&self) -> bool {
        let before = self.cursors[0].before;
        before.is_some() && self.cursors.iter().all(|cursor| cursor.before == before)
    }

    fn all_read_same_token(&self) -> bool {
        let key = self.cursors[0].key;
        key.is_some() && self.cursors.iter().all(|cursor| cursor.key == key)
    }
}

/// Why the cursors of a group stopped reading together.
#[derive(PartialEq, Eq)]
enum Stop {
    /// They read different tokens, or reached the end.
    Split,
    /// No longer repeat that starts here is worth looking for.
    Pruned,
}

pub(super) fn find_repeats(
    sequences: &[TokenSequence],
    prices: &Prices,
    driver: &dyn Driver,
) -> Vec<Repeat> {
    let candidates = &Vec::from_iter(sequences.iter().map(TokenSequence::candidates));
    let token_hashes = Strictness::ALL.map(|strictness| {
        (strictness, driver.parallel_map(sequences, |sequence| sequence.token_hashes(strictness)))
    });
    let searches = token_hashes.each_ref().map(|&(strictness, ref token_hashes)| Search {
        sequences,
        candidates,
        prices,
        token_hashes,
        strictness,
    });

    let functions = Vec::from_iter(0..sequences.len() as u32);
    let first_tokens = searches
        .map(|search| driver.parallel_map(&functions, |&function| search.first_tokens(function)));
    let groups = driver.parallel_map(&first_tokens, |tokens| group_by_first_token(tokens));

    let mut jobs = Vec::new();
    for (search, groups) in searches.iter().zip(&groups) {
        jobs.extend(groups.iter().map(|sites| (search, sites)));
    }
    // The largest groups go first, so that no thread is left with one at the end.
    jobs.sort_by_key(|(_, sites)| Reverse(sites.len()));
    let repeats = driver.parallel_map(&jobs, |(search, sites)| search.explore(sites));
    repeats.into_iter().flatten().collect()
}

/// The sites of each token that occurs more than once. `first_tokens` has a list for each function.
fn group_by_first_token(first_tokens: &[Vec<(Key, Site)>]) -> Vec<Vec<Site>> {
    let mut groups = IndexMap::<_, Vec<Site>, FxBuildHasher>::default();
    for tokens in first_tokens {
        for &(key, site) in tokens {
            groups.entry(key).or_default().push(site);
        }
    }
    groups.into_values().filter(|group| group.len() > 1).collect()
}

/// The search at one strictness. Its lists have one entry for each function.
#[derive(Clone, Copy)]
struct Search<'a> {
    sequences: &'a [TokenSequence],
    /// The candidates of `sequences`, which the search reads too often to go through two pointers.
    candidates: &'a [&'a RegionCandidates],
    prices: &'a Prices<'a>,
    strictness: Strictness,
    token_hashes: &'a [Vec<u64>],
}

impl Search<'_> {
    /// Each site of `function` at which a region may start, with its first token.
    fn first_tokens(self, function: u32) -> Vec<(Key, Site)> {
        let starts = &self.sequences[function as usize].starts;
        let mut tokens = Vec::with_capacity(starts.len());
        for &start in starts {
            let site = Site { function, start };
            if let Some(Cursor { key: Some(key), .. }) = self.cursor_at(site) {
                tokens.push((key, site));
            }
        }
        tokens
    }

    /// The repeats that start at `sites`, which all have the same first token.
    fn explore(self, sites: &[Site]) -> Vec<Repeat> {
        let mut cursors = self.cursors_at(sites);
        let mut repeats = Vec::new();
        let mut pending = vec![CursorGroup { cursors: &mut cursors, prefix: Prefix::default() }];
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
        // The order of the keys differs from run to run.
        repeats.sort_unstable_by_key(|repeat| (repeat.sites[0], repeat.length));
        repeats
    }

    /// Advances the cursors for as long as they read the same tokens, and appraises each length.
    #[inline]
    fn read_together(self, group: &mut CursorGroup, appraisal: &mut Appraisal) -> Stop {
        let is_suffix = group.all_preceded_by_same_token();
        loop {
            self.extend(&mut group.prefix, group.cursors[0]);
            let prefix = group.prefix;
            if is_suffix && self.is_better_from_before(group.cursors[0], prefix.length) {
                return Stop::Pruned;
            }
            appraisal.consider(self, group.cursors, prefix);
            let is_longest = self.strictness == Strictness::Exact && prefix.length == LONGEST_EXACT;
            // The count of inputs falls again where a phi's value turns out to be made inside.
            if is_longest || prefix.inputs > 2 * MAX_PARAMETERS {
                return Stop::Pruned;
            }
            self.advance_all(group.cursors, prefix.length);
            if !group.all_read_same_token() {
                return Stop::Split;
            }
        }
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

    fn cursors_at(self, sites: &[Site]) -> Vec<Cursor> {
        let mut cursors = Vec::with_capacity(sites.len());
        for chunk in sites.chunks(FETCHED) {
            for site in chunk {
                self.fetch(site.function, site.start as usize);
            }
            cursors.extend(chunk.iter().filter_map(|&site| self.cursor_at(site)));
        }
        cursors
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
