//! Finds the repeats of a module by splitting groups of equal prefixes, one token at a time.

mod appraisal;

use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash, Hasher};
use std::hint::black_box;
use std::iter;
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

/// More than these cost more than any region saves, and make signatures absurd under `no-cost`.
pub(super) const MAX_PARAMETERS: usize = 24;
/// A long repeat would be read again from each of its instructions. Past this length it is followed
/// only from its start and from the edges of blocks,
const SHORT: usize = 12;
/// and past this one only from its start.
const LONG: usize = 384;
/// Longer repeats have so few copies that an estimate finds those with equal constants.
const LONGEST_EXACT: usize = 8;
/// How many tokens are fetched from memory together.
const FETCHED: usize = 32;

/// Candidates with the same operations and wiring, which are likely to pay.
pub(super) struct Repeat {
    /// In order. They may overlap.
    pub(super) sites: Vec<Site>,
    pub(super) length: usize,
    pub(super) inputs: usize,
    pub(super) exits: usize,
    pub(super) gain: u64,
}

#[derive(Clone, Copy)]
struct Cursor {
    function: u32,
    candidate: Candidate,
    /// The token that was read last; `None` once the candidate cannot grow.
    key: Option<Key>,
    /// The token before the candidate, without its wiring.
    before: Option<Key>,
}

/// A hash of a token.
type Key = NonZeroU64;

impl Cursor {
    fn site(self) -> Site {
        Site { function: self.function, start: self.candidate.positions().start as u32 }
    }
}

/// What the candidates of a group have in common.
#[derive(Clone, Copy, Default)]
struct Prefix {
    length: usize,
    inputs: usize,
    destinations: usize,
}

pub(super) fn find_repeats(
    sequences: &[TokenSequence],
    prices: &Prices,
    driver: &dyn Driver,
) -> Vec<Repeat> {
    let candidates = &Vec::from_iter(sequences.iter().map(TokenSequence::candidates));
    let token_hashes = Strictness::ALL
        .map(|it| (it, driver.parallel_map(sequences, |sequence| sequence.token_hashes(it))));
    let searches = token_hashes.each_ref().map(|&(strictness, ref token_hashes)| Search {
        sequences,
        candidates,
        prices,
        token_hashes,
        strictness,
    });
    let functions = Vec::from_iter(0..sequences.len() as u32);
    let firsts =
        searches.map(|search| driver.parallel_map(&functions, |&it| search.first_tokens(it)));
    let groups = driver.parallel_map(&firsts, |firsts| by_first_token(firsts));
    let jobs = searches.iter().zip(&groups).flat_map(|(search, it)| iter::repeat(search).zip(it));
    let mut jobs = Vec::from_iter(jobs);
    jobs.sort_by_key(|(_, sites)| Reverse(sites.len()));
    let found = driver.parallel_map(&jobs, |(search, sites)| search.explore(sites));
    found.into_iter().flatten().collect()
}

fn by_first_token(firsts: &[Vec<(Key, Site)>]) -> Vec<Vec<Site>> {
    let mut groups = IndexMap::<_, Vec<Site>, FxBuildHasher>::default();
    firsts.iter().flatten().for_each(|&(key, site)| groups.entry(key).or_default().push(site));
    groups.into_values().filter(|group| group.len() > 1).collect()
}

#[derive(Clone, Copy)]
struct Search<'a> {
    sequences: &'a [TokenSequence],
    /// Those of `sequences`, which the search reads too often to go the long way.
    candidates: &'a [&'a RegionCandidates],
    prices: &'a Prices<'a>,
    strictness: Strictness,
    token_hashes: &'a [Vec<u64>],
}

impl Search<'_> {
    fn cursor_at(self, Site { function, start }: Site) -> Option<Cursor> {
        let candidates = self.candidates[function as usize];
        let candidate = candidates.start_at(start as usize)?;
        let previous =
            (start as usize).checked_sub(1).filter(|&it| candidates.insts[it].token.is_some());
        let before = previous.map(|it| Key::MIN | self.token_hashes[function as usize][it]);
        let mut cursor = Cursor { function, candidate, key: None, before };
        self.advance(&mut cursor);
        Some(cursor)
    }

    fn first_tokens(self, function: u32) -> Vec<(Key, Site)> {
        let starts = &self.sequences[function as usize].starts;
        let mut firsts = Vec::with_capacity(starts.len());
        let sites = starts.iter().map(|&start| Site { function, start });
        firsts.extend(sites.filter_map(|site| Some((self.cursor_at(site)?.key?, site))));
        firsts
    }

    fn explore(self, sites: &[Site]) -> Vec<Repeat> {
        let mut cursors = Vec::with_capacity(sites.len());
        for sites in sites.chunks(FETCHED) {
            sites.iter().for_each(|site| self.fetch(site.function, site.start as usize));
            cursors.extend(sites.iter().filter_map(|&site| self.cursor_at(site)));
        }
        let (mut found, mut pending) = (Vec::new(), vec![(&mut cursors[..], Prefix::default())]);
        while let Some((group, mut prefix)) = pending.pop() {
            let mut appraisal = Appraisal::default();
            let is_suffix =
                group.iter().all(|it| it.before.is_some() && it.before == group[0].before);
            let splits = loop {
                self.extend(&mut prefix, group[0]);
                if is_suffix && self.is_better_from_before(group[0], prefix.length) {
                    break false;
                }
                appraisal.consider(self, group, prefix);
                let is_longest =
                    self.strictness == Strictness::Exact && prefix.length == LONGEST_EXACT;
                if is_longest || prefix.inputs > 2 * MAX_PARAMETERS {
                    break false;
                }
                self.advance_all(group, prefix.length);
                if group[0].key.is_none() || group.iter().any(|it| it.key != group[0].key) {
                    break true;
                }
            };
            found.extend(appraisal.best);
            if splits && group.len() > 2 {
                group.sort_by_key(|cursor| cursor.key);
                let parts = group.chunk_by_mut(|a, b| a.key == b.key);
                pending.extend(
                    parts.filter(|it| it.len() > 1 && it[0].key.is_some()).map(|it| (it, prefix)),
                );
            }
        }
        // The order of the keys differs from run to run.
        found.sort_unstable_by_key(|repeat| (repeat.sites[0], repeat.length));
        found
    }

    /// The search mostly waits for memory. A run of these, which has no branch to mispredict, waits
    /// for many tokens at once.
    #[inline]
    fn fetch(self, function: u32, position: usize) {
        if let Some(&token_hash) = self.token_hashes[function as usize].get(position) {
            black_box((
                token_hash,
                self.candidates[function as usize].wiring(position, position).next_back(),
            ));
        }
    }

    #[inline]
    fn advance(self, cursor: &mut Cursor) {
        let candidates = self.candidates[cursor.function as usize];
        let Range { start, end } = cursor.candidate.positions();
        cursor.key = candidates.grow(cursor.candidate).map(|candidate| {
            cursor.candidate = candidate;
            let mut hasher = FxBuildHasher.build_hasher();
            self.token_hashes[cursor.function as usize][end].hash(&mut hasher);
            candidates.wiring(start, end).for_each(|(_, distance)| distance.hash(&mut hasher));
            Key::MIN | hasher.finish()
        });
    }

    fn advance_all(self, group: &mut [Cursor], length: usize) {
        // In code that repeats with a short period, nearly all candidates overlap others.
        let thins_out = length >= 16 && length.is_power_of_two();
        let mut kept: Option<Site> = None;
        for cursors in group.chunks_mut(FETCHED) {
            cursors.iter().for_each(|it| self.fetch(it.function, it.candidate.positions().end));
            for cursor in cursors {
                if thins_out && kept.is_some_and(|kept| kept.overlaps(cursor.site(), length)) {
                    cursor.key = None;
                } else {
                    kept = Some(cursor.site());
                    self.advance(cursor);
                }
            }
        }
    }

    /// Takes in the token that `cursor` read last.
    fn extend(self, prefix: &mut Prefix, cursor: Cursor) {
        let candidates = cursor.site().sequence(self.sequences).candidates();
        let Range { start, end } = cursor.candidate.positions();
        for (role, distance) in candidates.wiring(start, end - 1) {
            match (role, distance) {
                (Role::Operand, 0) => prefix.inputs += 1,
                (Role::Destination, 0) => prefix.destinations += 1,
                // What was mentioned ahead turns out to be inside.
                (Role::Result, 1..) if !candidates.insts[end - 1].is_terminator => {
                    prefix.inputs -= 1
                }
                (Role::Label, 1..) => prefix.destinations -= 1,
                _ => {}
            }
        }
        prefix.length += 1;
    }

    /// For a group whose candidates all follow the same token, and so end a longer repeat.
    fn is_better_from_before(self, cursor: Cursor, length: usize) -> bool {
        let Range { start, end } = cursor.candidate.positions();
        let insts = &self.candidates[cursor.function as usize].insts;
        let (before, first) = (&insts[start - 1], &insts[start]);
        if first.starts_block || first.is_terminator || before.is_phi {
            return length > LONG;
        }
        length > SHORT || before.users.is_some_and(|users| (users.first as usize) < end)
    }
}
