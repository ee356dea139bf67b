//! Finds the repeats of a module by splitting groups of equal prefixes, one letter at a time.

use std::cmp::Reverse;
use std::hash::{BuildHasher, Hash, Hasher};
use std::iter;
use std::ops::Range;

use indexmap::IndexMap;
use pareir_analysis::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::constants::Strictness;
use super::price::{Prices, Tally};
use super::text::{Identity, Site, Text};
use crate::Driver;

/// More than these cost more than any region saves, and make signatures absurd under `no-cost`.
pub(super) const MAX_PARAMETERS: usize = 24;
/// A long repeat would be read again from each of its instructions. From this length on it is
/// followed only from its start and from the edges of blocks,
const SHORT: usize = 24;
/// and from this one only from its start.
const LONG: usize = 384;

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
    /// A hash of the letter that was read last; `None` once the stretch cannot grow.
    key: Option<u64>,
}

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
    let spellings = Strictness::ALL.map(|it| driver.parallel_map(texts, |text| text.spelling(it)));
    let searches =
        spellings.each_ref().map(|spellings| Search { texts, candidates, prices, spellings });
    let groups = driver.parallel_map(&searches, |search| search.by_first_letter());
    let jobs = searches.iter().zip(&groups).flat_map(|(search, it)| iter::repeat(search).zip(it));
    let mut jobs = Vec::from_iter(jobs);
    jobs.sort_by_key(|(_, sites)| Reverse(sites.len()));
    let found = driver.parallel_map(&jobs, |(search, sites)| search.explore(sites));
    found.into_iter().flatten().collect()
}

#[derive(Clone, Copy)]
struct Search<'a> {
    texts: &'a [Text],
    /// Those of `texts`, which the search reads too often to go the long way.
    candidates: &'a [&'a RegionCandidates],
    prices: &'a Prices<'a>,
    spellings: &'a [Vec<u64>],
}

impl Search<'_> {
    fn cursor_at(self, Site { function, start }: Site) -> Option<Cursor> {
        let stretch = self.candidates[function as usize].start_at(start as usize)?;
        let mut cursor = Cursor { function, stretch, key: None };
        self.advance(&mut cursor);
        Some(cursor)
    }

    /// Where stretches start, in groups with equal first letters.
    fn by_first_letter(self) -> Vec<Vec<Site>> {
        let mut groups = IndexMap::<_, Vec<Site>, FxBuildHasher>::default();
        for (function, text) in (0..).zip(self.texts) {
            for site in text.starts.iter().map(|&start| Site { function, start }) {
                if let Some(key) = self.cursor_at(site).and_then(|cursor| cursor.key) {
                    groups.entry(key).or_default().push(site);
                }
            }
        }
        groups.into_values().filter(|group| group.len() > 1).collect()
    }

    fn explore(self, sites: &[Site]) -> Vec<Repeat> {
        let mut cursors: Vec<_> = sites.iter().filter_map(|&site| self.cursor_at(site)).collect();
        let (mut found, mut splitter) = (Vec::new(), Splitter::default());
        let mut pending = vec![(0..cursors.len(), Prefix::default())];
        while let Some((range, mut prefix)) = pending.pop() {
            let group = &mut cursors[range.clone()];
            let mut appraisal = Appraisal::default();
            let splits = loop {
                self.extend(&mut prefix, group[0]);
                appraisal.consider(self, group, prefix);
                if !self.is_worth_following(group, prefix) {
                    break false;
                }
                self.advance_all(group, prefix.length);
                if group[0].key.is_none() || group.iter().any(|it| it.key != group[0].key) {
                    break true;
                }
            };
            found.extend(appraisal.best);
            if splits && group.len() > 2 {
                pending.extend(splitter.split(group, range.start).map(|part| (part, prefix)));
            }
        }
        found
    }

    fn advance(self, cursor: &mut Cursor) {
        let candidates = self.candidates[cursor.function as usize];
        let Range { start, end } = cursor.stretch.positions();
        cursor.key = candidates.grow(cursor.stretch).map(|stretch| {
            cursor.stretch = stretch;
            let mut hasher = FxBuildHasher.build_hasher();
            self.spellings[cursor.function as usize][end].hash(&mut hasher);
            candidates.wiring(start, end).for_each(|(_, distance)| distance.hash(&mut hasher));
            hasher.finish()
        });
    }

    fn advance_all(self, group: &mut [Cursor], length: usize) {
        // In code that repeats with a short period, nearly all stretches overlap others.
        let thins_out = length >= 16 && length.is_power_of_two();
        let mut kept: Option<Site> = None;
        for cursor in group {
            if thins_out && kept.is_some_and(|kept| kept.overlaps(cursor.site(), length)) {
                cursor.key = None;
            } else {
                kept = Some(cursor.site());
                self.advance(cursor);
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

    fn is_worth_following(self, group: &[Cursor], prefix: Prefix) -> bool {
        if prefix.length != SHORT && prefix.length != LONG {
            return prefix.inputs <= 2 * MAX_PARAMETERS;
        }
        let before = |cursor: &Cursor| {
            let (site, letters) =
                (cursor.site(), &cursor.site().text(self.texts).candidates().letters);
            let previous = (site.start as usize).checked_sub(1)?;
            letters[previous].token.map(|_| self.spellings[site.function as usize][previous])
        };
        let first = before(&group[0]);
        if first.is_none() || group.iter().any(|cursor| before(cursor) != first) {
            return true;
        }
        let site = group[0].site();
        let letters = &site.text(self.texts).candidates().letters[site.start as usize - 1..];
        prefix.length == SHORT
            && (letters[1].starts_block || letters[1].is_terminator || letters[0].is_phi)
    }
}

/// The best length for a group, among those at which it holds together.
#[derive(Default)]
struct Appraisal {
    best: Option<Repeat>,
    /// How many positions `columns` covers.
    read: usize,
    /// The constants that differ, as far as three of the copies show.
    columns: Vec<[Identity; 3]>,
    kinds: Vec<ArgumentKind>,
}

impl Appraisal {
    fn consider(&mut self, search: Search, group: &[Cursor], prefix: Prefix) {
        let Search { texts, prices, .. } = search;
        let (text, positions) = (group[0].site().text(texts), group[0].stretch.positions());
        let goes_on = !text.candidates().letters[positions.end - 1].is_terminator;
        let exits = prefix.destinations + usize::from(goes_on);
        let boundary = prices.boundary(prefix.inputs, &[], 0, exits);
        if prices.counts_bytes() && text.measures.bytes(&positions) <= boundary.call {
            return;
        }
        self.read_constants(texts, group, prefix.length);
        let mut boundary = prices.boundary(prefix.inputs, &self.kinds, 0, exits);
        if boundary.parameters > MAX_PARAMETERS {
            return;
        }

        let is_region = |cursor: &&Cursor| {
            search.candidates[cursor.function as usize].is_region(cursor.stretch)
        };
        let (mut tally, mut counted) = (Tally::default(), None::<Site>);
        for cursor in group.iter().filter(is_region) {
            let site = cursor.site();
            boundary.results = cursor.stretch.outputs();
            if counted.is_none_or(|it| !it.overlaps(site, prefix.length))
                && prices.add_copy(
                    &mut tally,
                    site.text(texts),
                    &cursor.stretch.positions(),
                    boundary,
                )
            {
                counted = Some(site);
            }
        }
        if let Some(gain) = prices.gain(tally, text, &positions, boundary)
            && self.best.as_ref().is_none_or(|best| gain > best.gain)
        {
            let mut sites = self.best.take().map(|best| best.sites).unwrap_or_default();
            sites.clear();
            sites.extend(group.iter().filter(is_region).map(|cursor| cursor.site()));
            self.best =
                Some(Repeat { sites, length: prefix.length, inputs: prefix.inputs, exits, gain });
        }
    }

    fn read_constants(&mut self, texts: &[Text], group: &[Cursor], length: usize) {
        let samples = [0, group.len() / 2, group.len() - 1].map(|index| group[index].site());
        let unread = |site: Site| site.start as usize + self.read..site.start as usize + length;
        let [a, b, c] = samples.map(|site| site.text(texts).identities(unread(site)));
        let constants = &samples[1].text(texts).measures.constants;
        let kinds = constants.list[constants.at(unread(samples[1]))].iter().map(|it| it.kind);
        for (((&a, &b), &c), kind) in a.iter().zip(b).zip(c).zip(kinds) {
            let column = [a, b, c];
            if column != [a; 3]
                && self.columns.len() <= MAX_PARAMETERS
                && !self.columns.contains(&column)
            {
                self.columns.push(column);
                self.kinds.push(kind);
            }
        }
        self.read = length;
    }
}

#[derive(Default)]
struct Splitter {
    ranks: FxHashMap<u64, u32>,
}

impl Splitter {
    /// Brings cursors with equal keys together, in order of first appearance, and lists the groups.
    fn split(
        &mut self,
        group: &mut [Cursor],
        mut start: usize,
    ) -> impl Iterator<Item = Range<usize>> {
        // Clearing a table takes as long as the largest group it ever held.
        self.ranks.shrink_to(group.len());
        for key in group.iter_mut().filter_map(|cursor| cursor.key.as_mut()) {
            let next = self.ranks.len() as u32;
            *key = (*self.ranks.entry(*key).or_insert(next)).into();
        }
        self.ranks.clear();
        group.sort_by_key(|cursor| cursor.key);
        group.chunk_by(|a, b| a.key == b.key).filter_map(move |part| {
            start += part.len();
            (part.len() > 1 && part[0].key.is_some()).then(|| start - part.len()..start)
        })
    }
}
