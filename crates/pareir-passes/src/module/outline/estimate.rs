//! Picks the copies of a repeat that pay best together, from their tokens alone.
//!
//! Every constant in which the copies differ, and every result that one of them needs, makes all
//! calls longer. So it can pay to leave some copies to another group.

use pareir_analysis::ArgumentKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::price::{Prices, Tally};
use super::search::{MAX_PARAMETERS, Repeat};
use super::sequence::{Identity, Site, TokenSequence};

const MAX_SPLITS: usize = 3;

pub(super) struct Estimate {
    pub(super) sites: Vec<Site>,
    pub(super) gain: u64,
}

/// One value for each site.
struct Differences<'a> {
    sequences: &'a [TokenSequence],
    prices: &'a Prices<'a>,
    repeat: &'a Repeat,
    sites: &'a [Site],
    constants: Vec<(ArgumentKind, Vec<Identity>)>,
    outputs: Vec<Vec<bool>>,
}

pub(super) fn estimate(
    sequences: &[TokenSequence],
    prices: &Prices,
    repeat: &Repeat,
    sites: &[Site],
) -> Option<Estimate> {
    if sites.len() < 2 {
        return None;
    }
    let constants = differing_constants(sequences, sites, repeat.length);
    let outputs = needed_outputs(sequences, sites, repeat.length);
    let differences = Differences { sequences, prices, repeat, sites, constants, outputs };
    let mut chosen = Vec::from_iter(0..sites.len());
    let mut gain = differences.gain(&chosen);
    for _ in 0..if prices.counts_bytes() { MAX_SPLITS } else { 0 } {
        let Some(better) = differences.best_part(&chosen, gain) else { break };
        (chosen, gain) = better;
    }
    (gain > 0).then(|| Estimate { sites: chosen.into_iter().map(|it| sites[it]).collect(), gain })
}

fn differing_constants(
    sequences: &[TokenSequence],
    sites: &[Site],
    length: usize,
) -> Vec<(ArgumentKind, Vec<Identity>)> {
    let rows: Vec<_> =
        sites.iter().map(|it| it.sequence(sequences).identities(it.positions(length))).collect();
    let (last, mut columns) = (sites[sites.len() - 1], Vec::<(_, Vec<_>)>::new());
    let constants = &last.sequence(sequences).measures.constants;
    for (index, constant) in constants.list[constants.at(last.positions(length))].iter().enumerate()
    {
        let column = || rows.iter().filter_map(|row| row.get(index)).copied();
        if column().any(|it| Some(&it) != rows[0].get(index))
            && columns.len() <= 2 * MAX_PARAMETERS
            && !columns.iter().any(|(_, known)| known.iter().copied().eq(column()))
        {
            columns.push((constant.kind, column().collect()));
        }
    }
    columns
}

fn needed_outputs(sequences: &[TokenSequence], sites: &[Site], length: usize) -> Vec<Vec<bool>> {
    let mut columns = vec![Vec::new(); length];
    for (row, site) in sites.iter().enumerate() {
        let positions = site.positions(length);
        let insts = &site.sequence(sequences).candidates().insts[positions.clone()];
        for (tokenized, column) in insts.iter().zip(&mut columns) {
            let is_outside = |position: u32| !positions.contains(&(position as usize));
            if tokenized.users.is_some_and(|it| is_outside(it.first) || is_outside(it.last)) {
                column.resize(sites.len(), false);
                column[row] = true;
            }
        }
    }
    columns.retain(|column| !column.is_empty());
    columns
}

impl Differences<'_> {
    fn gain(&self, rows: &[usize]) -> u64 {
        let [first, _, ..] = *rows else { return 0 };
        let mut distinct = Vec::<&(ArgumentKind, Vec<Identity>)>::new();
        for column @ (_, values) in &self.constants {
            if rows.iter().any(|&row| values[row] != values[first])
                && !distinct
                    .iter()
                    .any(|(_, other)| rows.iter().all(|&row| values[row] == other[row]))
            {
                distinct.push(column);
            }
        }
        let kinds: Vec<_> = distinct.iter().map(|column| column.0).collect();
        let results = self.outputs.iter().filter(|it| rows.iter().any(|&row| it[row])).count();
        let &Repeat { inputs, exits, length, .. } = self.repeat;
        let (boundary, mut tally) =
            (self.prices.boundary(inputs, &kinds, results, exits), Tally::default());
        if boundary.parameters > MAX_PARAMETERS {
            return 0;
        }
        for site in rows.iter().map(|&row| self.sites[row]) {
            self.prices.add_copy(
                &mut tally,
                site.sequence(self.sequences),
                &site.positions(length),
                boundary,
            );
        }
        let site = self.sites[first];
        self.prices
            .gain(tally, site.sequence(self.sequences), &site.positions(length), boundary)
            .unwrap_or(0)
    }

    /// The better half of the best split of `rows`, if the halves together gain more than `whole`.
    fn best_part(&self, rows: &[usize], whole: u64) -> Option<(Vec<usize>, u64)> {
        if rows.len() < 3 {
            return None;
        }
        let by_constant = self.constants.iter().map(|(_, values)| {
            let common = commonest(rows.iter().map(|&row| values[row]));
            rows.iter().partition(|&&row| Some(values[row]) == common)
        });
        let by_output = self
            .outputs
            .iter()
            .take(MAX_PARAMETERS)
            .map(|it| rows.iter().partition(|&&row| it[row]));
        let (mut most, mut best, mut tried) = (whole, None, FxHashSet::default());
        for (these, others) in by_constant.chain(by_output) {
            let (these, others): (Vec<usize>, Vec<usize>) = (these, others);
            if these.is_empty() || others.is_empty() || !tried.insert(these.clone()) {
                continue;
            }
            let gains = (self.gain(&these), self.gain(&others));
            if gains.0 + gains.1 > most {
                most = gains.0 + gains.1;
                best = Some(if gains.0 >= gains.1 { (these, gains.0) } else { (others, gains.1) });
            }
        }
        best
    }
}

/// Of equally common ones, that which got there first.
fn commonest(values: impl Iterator<Item = Identity>) -> Option<Identity> {
    let (mut counts, mut most, mut best) = (FxHashMap::default(), 0, None);
    for value in values {
        let count: &mut u32 = counts.entry(value).or_default();
        *count += 1;
        if *count > most {
            (most, best) = (*count, Some(value));
        }
    }
    best
}
