//! What a group of equal candidates would gain, as far as their tokens show.

use pareir_analysis::ArgumentKind;

use super::{Cursor, MAX_PARAMETERS, Prefix, Repeat, Search};
use crate::module::outline::identity::Identity;
use crate::module::outline::price::{Boundary, Tally};
use crate::module::outline::sequence::{Site, TokenSequence};

/// The best length for a group, among those at which it holds together.
#[derive(Default)]
pub(super) struct Appraisal {
    pub(super) best: Option<Repeat>,
    /// How many positions `columns` covers.
    read: usize,
    /// The constants that differ, as far as three of the copies show.
    columns: Vec<[Identity; 3]>,
    /// The kind of argument that each of `columns` needs.
    kinds: Vec<ArgumentKind>,
}

impl Appraisal {
    /// Makes `prefix` the best length if it gains more than every shorter one.
    pub(super) fn consider(&mut self, search: Search, group: &[Cursor], prefix: Prefix) {
        if let Some(boundary) = self.screen(search, group.len(), |index| group[index], prefix) {
            self.price(search, group, prefix, boundary);
        }
    }

    /// What crosses the boundary of `prefix`, unless a few of the group's `count` cursors show that
    /// it cannot be the best length.
    #[inline]
    pub(super) fn screen(
        &mut self,
        search: Search,
        count: usize,
        cursor_at: impl Fn(usize) -> Cursor,
        prefix: Prefix,
    ) -> Option<Boundary> {
        let Search { sequences, prices, .. } = search;
        let first = cursor_at(0);
        let sequence = first.site().sequence(sequences);
        let positions = first.candidate.positions();
        let goes_on = !sequence.candidates().insts[positions.end - 1].is_terminator;
        let exits = prefix.destinations + usize::from(goes_on);
        let to_beat = self.best_gain();
        let is_hopeless = |boundary| {
            prices.counts_bytes()
                && prices.best_gain(count, sequence, &positions, boundary) <= to_beat
        };
        if is_hopeless(prices.boundary(prefix.inputs, &self.kinds, 0, exits)) {
            return None;
        }
        let samples = [0, count / 2, count - 1].map(|index| cursor_at(index).site());
        self.read_constants(sequences, samples, prefix.length);
        let boundary = prices.boundary(prefix.inputs, &self.kinds, 0, exits);
        (boundary.parameters <= MAX_PARAMETERS && !is_hopeless(boundary)).then_some(boundary)
    }

    /// Prices `prefix` at every site, and keeps it if it is the best length so far.
    pub(super) fn price(
        &mut self,
        search: Search,
        group: &[Cursor],
        prefix: Prefix,
        mut boundary: Boundary,
    ) {
        let Search { sequences, prices, .. } = search;
        let sequence = group[0].site().sequence(sequences);
        let positions = group[0].candidate.positions();
        let is_region = |cursor: &&Cursor| {
            search.candidates[cursor.function as usize].is_region(cursor.candidate)
        };
        let mut tally = Tally::default();
        let mut last_counted: Option<Site> = None;
        for cursor in group.iter().filter(is_region) {
            let site = cursor.site();
            boundary.results = cursor.candidate.outputs();
            if last_counted.is_some_and(|last| last.overlaps(site, prefix.length)) {
                continue;
            }
            let positions = cursor.candidate.positions();
            if prices.add_copy(&mut tally, site.sequence(sequences), &positions, boundary) {
                last_counted = Some(site);
            }
        }
        if let Some(gain) = prices.gain(tally, sequence, &positions, boundary)
            && Some(gain) > self.best_gain()
        {
            let mut sites = self.best.take().map(|best| best.sites).unwrap_or_default();
            sites.clear();
            sites.extend(group.iter().filter(is_region).map(|cursor| cursor.site()));
            let Prefix { length, inputs, .. } = prefix;
            self.best = Some(Repeat { sites, length, inputs, exits: boundary.exits, gain });
        }
    }

    fn best_gain(&self) -> Option<u64> {
        self.best.as_ref().map(|best| best.gain)
    }

    /// Brings `columns` up to `length`, from the first, the middle and the last candidate.
    fn read_constants(&mut self, sequences: &[TokenSequence], samples: [Site; 3], length: usize) {
        let unread = |site: Site| site.start as usize + self.read..site.start as usize + length;
        let [first, middle, last] =
            samples.map(|site| site.sequence(sequences).identities(unread(site)));
        let constants = &samples[1].sequence(sequences).measures.constants;
        let kinds =
            constants.list[constants.at(unread(samples[1]))].iter().map(|constant| constant.kind);
        for (((&first, &middle), &last), kind) in first.iter().zip(middle).zip(last).zip(kinds) {
            let column = [first, middle, last];
            if column != [first; 3]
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
