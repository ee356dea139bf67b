//! Finds the repeats of a module by splitting groups of equal prefixes, one letter at a time.

mod appraisal;

use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash, Hasher};
use std::hint::black_box;
use std::iter;
use std::num::NonZeroU64;
use std::ops::Range;

use indexmap::IndexMap;
use pareir_analysis::{RegionCandidates, Role, Stretch};
use rustc_hash::FxBuildHasher;

use self::appraisal::Appraisal;
use super::constants::Strictness;
use super::price::Prices;
use super::text::{Site, Text};
use crate::Driver;

/// More than these cost more than any region saves, and make signatures absurd under `no-cost`.
pub(super) const MAX_PARAMETERS: usize = 24;
/// A long repeat would be read again from each of its instructions. Past this length it is followed
/// only from its start and from the edges of blocks,
const SHORT: usize = 12;
/// and past this one only from its start.
const LONG: usize = 384;
/// Longer repeats have so few copies that a draft finds those with equal constants.
const LONGEST_EXACT: usize = 8;
/// How many letters are fetched from memory together.
const FETCHED: usize = 32;

/// Stretches with the same operations and wiring, which are likely to pay.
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
    stretch: Stretch,
    /// The letter that was read last; `None` once the stretch cannot grow.
    key: Option<Key>,
    /// The letter before the stretch, without its wiring.
    before: Option<Key>,
}

/// A hash of a letter.
type Key = NonZeroU64;

impl Cursor {
    fn site(self) -> Site {
        Site { function: self.function, start: self.stretch.positions().start as u32 }
    }
}

/// What the stretches of a group have in common.
#[derive(Clone, Copy, Default)]
struct Prefix {
    length: usize,
    inputs: usize,
    destinations: usize,
}

pub(super) fn find_repeats(texts: &[Text], prices: &Prices, driver: &dyn Driver) -> Vec<Repeat> {
    let candidates = &Vec::from_iter(texts.iter().map(Text::candidates));
    let spellings =
        Strictness::ALL.map(|it| (it, driver.parallel_map(texts, |text| text.spelling(it))));
    let searches = spellings.each_ref().map(|&(strictness, ref spellings)| Search {
        texts,
        candidates,
        prices,
        spellings,
        strictness,
    });
    let functions = Vec::from_iter(0..texts.len() as u32);
    let firsts =
        searches.map(|search| driver.parallel_map(&functions, |&it| search.first_letters(it)));
    let groups = driver.parallel_map(&firsts, |firsts| by_first_letter(firsts));
    let jobs = searches.iter().zip(&groups).flat_map(|(search, it)| iter::repeat(search).zip(it));
    let mut jobs = Vec::from_iter(jobs);
    jobs.sort_by_key(|(_, sites)| Reverse(sites.len()));
    let found = driver.parallel_map(&jobs, |(search, sites)| search.explore(sites));
    found.into_iter().flatten().collect()
}

fn by_first_letter(firsts: &[Vec<(Key, Site)>]) -> Vec<Vec<Site>> {
    let mut groups = IndexMap::<_, Vec<Site>, FxBuildHasher>::default();
    firsts.iter().flatten().for_each(|&(key, site)| groups.entry(key).or_default().push(site));
    groups.into_values().filter(|group| group.len() > 1).collect()
}

#[derive(Clone, Copy)]
struct Search<'a> {
    texts: &'a [Text],
    /// Those of `texts`, which the search reads too often to go the long way.
    candidates: &'a [&'a RegionCandidates],
    prices: &'a Prices<'a>,
    strictness: Strictness,
    spellings: &'a [Vec<u64>],
}

impl Search<'_> {
    fn cursor_at(self, Site { function, start }: Site) -> Option<Cursor> {
        let candidates = self.candidates[function as usize];
        let stretch = candidates.start_at(start as usize)?;
        let previous =
            (start as usize).checked_sub(1).filter(|&it| candidates.letters[it].token.is_some());
        let before = previous.map(|it| Key::MIN | self.spellings[function as usize][it]);
        let mut cursor = Cursor { function, stretch, key: None, before };
        self.advance(&mut cursor);
        Some(cursor)
    }

    fn first_letters(self, function: u32) -> Vec<(Key, Site)> {
        let starts = &self.texts[function as usize].starts;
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
    /// for many letters at once.
    #[inline]
    fn fetch(self, function: u32, position: usize) {
        if let Some(&spelling) = self.spellings[function as usize].get(position) {
            black_box((
                spelling,
                self.candidates[function as usize].wiring(position, position).next_back(),
            ));
        }
    }

    #[inline]
    fn advance(self, cursor: &mut Cursor) {
        let candidates = self.candidates[cursor.function as usize];
        let Range { start, end } = cursor.stretch.positions();
        cursor.key = candidates.grow(cursor.stretch).map(|stretch| {
            cursor.stretch = stretch;
            let mut hasher = FxBuildHasher.build_hasher();
            self.spellings[cursor.function as usize][end].hash(&mut hasher);
            candidates.wiring(start, end).for_each(|(_, distance)| distance.hash(&mut hasher));
            Key::MIN | hasher.finish()
        });
    }

    fn advance_all(self, group: &mut [Cursor], length: usize) {
        // In code that repeats with a short period, nearly all stretches overlap others.
        let thins_out = length >= 16 && length.is_power_of_two();
        let mut kept: Option<Site> = None;
        for cursors in group.chunks_mut(FETCHED) {
            cursors.iter().for_each(|it| self.fetch(it.function, it.stretch.positions().end));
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

    /// Takes in the letter that `cursor` read last.
    fn extend(self, prefix: &mut Prefix, cursor: Cursor) {
        let candidates = cursor.site().text(self.texts).candidates();
        let Range { start, end } = cursor.stretch.positions();
        for (role, distance) in candidates.wiring(start, end - 1) {
            match (role, distance) {
                (Role::Operand, 0) => prefix.inputs += 1,
                (Role::Destination, 0) => prefix.destinations += 1,
                // What was mentioned ahead turns out to be inside.
                (Role::Result, 1..) if !candidates.letters[end - 1].is_terminator => {
                    prefix.inputs -= 1
                }
                (Role::Label, 1..) => prefix.destinations -= 1,
                _ => {}
            }
        }
        prefix.length += 1;
    }

    /// For a group whose stretches all follow the same letter, and so end a longer repeat.
    fn is_better_from_before(self, cursor: Cursor, length: usize) -> bool {
        let Range { start, end } = cursor.stretch.positions();
        let letters = &self.candidates[cursor.function as usize].letters;
        let (before, first) = (&letters[start - 1], &letters[start]);
        if first.starts_block || first.is_terminator || before.is_phi {
            return length > LONG;
        }
        length > SHORT || before.users.is_some_and(|users| (users.first as usize) < end)
    }
}
