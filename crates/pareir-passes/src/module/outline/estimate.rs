//! Picks the copies of a repeat that pay best together, from their tokens alone.
//!
//! Every constant in which the copies differ, and every result that one of them needs, makes all
//! calls longer. So it can pay to leave some copies to another group.

use pareir_analysis::ArgumentKind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::identity::Identity;
use super::price::{Prices, Tally};
use super::search::{MAX_PARAMETERS, Repeat};
use super::sequence::{Site, TokenSequence};

/// How often an estimate may leave a part of its sites out.
const MAX_SPLITS: usize = 3;

/// The sites of a repeat that one function should serve, and what that is likely to gain.
#[derive(Clone)]
pub(super) struct Estimate {
    /// Indices into the sites that were offered.
    pub(super) rows: Vec<usize>,
    pub(super) gain: u64,
}

/// A table of what the copies differ in, with one row for each of `sites`.
struct Differences<'a> {
    sequences: &'a [TokenSequence],
    prices: &'a Prices<'a>,
    repeat: &'a Repeat,
    sites: &'a [Site],
    constants: Vec<ConstantColumn>,
    /// For each result that some copy needs outside, whether each copy does.
    outputs: Vec<Vec<bool>>,
}

/// A constant operand in which the copies differ.
struct ConstantColumn {
    kind: ArgumentKind,
    values: Vec<Identity>,
}

/// `sites` are those of `repeat` that are still free. `None` if no part of them pays.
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
    let mut chosen = differences.part(Vec::from_iter(0..sites.len()));
    let splits = if prices.counts_bytes() { MAX_SPLITS } else { 0 };
    for _ in 0..splits {
        let Some(better) = differences.best_half(&chosen) else { break };
        chosen = better;
    }
    (chosen.gain > 0).then_some(chosen)
}

/// Operands that have the same value in every copy as each other share one column.
fn differing_constants(
    sequences: &[TokenSequence],
    sites: &[Site],
    length: usize,
) -> Vec<ConstantColumn> {
    let row_of = |site: &Site| site.sequence(sequences).identities(site.positions(length));
    let rows: Vec<_> = sites.iter().map(row_of).collect();
    let last = sites[sites.len() - 1];
    let constants = &last.sequence(sequences).measures.constants;
    let constants = &constants.list[constants.at(last.positions(length))];
    let mut columns: Vec<ConstantColumn> = Vec::new();
    for (index, constant) in constants.iter().enumerate() {
        let values = || rows.iter().filter_map(|row| row.get(index)).copied();
        if values().any(|value| Some(&value) != rows[0].get(index))
            && columns.len() <= 2 * MAX_PARAMETERS
            && !columns.iter().any(|known| known.values.iter().copied().eq(values()))
        {
            columns.push(ConstantColumn { kind: constant.kind, values: values().collect() });
        }
    }
    columns
}

fn needed_outputs(sequences: &[TokenSequence], sites: &[Site], length: usize) -> Vec<Vec<bool>> {
    let mut columns = vec![Vec::new(); length];
    for (row, site) in sites.iter().enumerate() {
        let positions = site.positions(length);
        let is_outside = |position: u32| !positions.contains(&(position as usize));
        let insts = &site.sequence(sequences).candidates().insts[positions.clone()];
        for (inst, column) in insts.iter().zip(&mut columns) {
            if inst.users.is_some_and(|users| is_outside(users.first) || is_outside(users.last)) {
                column.resize(sites.len(), false);
                column[row] = true;
            }
        }
    }
    columns.retain(|column| !column.is_empty());
    columns
}

impl Differences<'_> {
    fn part(&self, rows: Vec<usize>) -> Estimate {
        Estimate { gain: self.gain(&rows), rows }
    }

    fn gain(&self, rows: &[usize]) -> u64 {
        let [first_row, _, ..] = *rows else { return 0 };
        let &Repeat { inputs, exits, length, .. } = self.repeat;
        let is_needed = |column: &&Vec<bool>| rows.iter().any(|&row| column[row]);
        let results = self.outputs.iter().filter(is_needed).count();
        let boundary = self.prices.boundary(inputs, &self.constant_arguments(rows), results, exits);
        if boundary.parameters > MAX_PARAMETERS {
            return 0;
        }
        let mut tally = Tally::default();
        for &row in rows {
            let site = self.sites[row];
            let sequence = site.sequence(self.sequences);
            self.prices.add_copy(&mut tally, sequence, &site.positions(length), boundary);
        }
        let first = self.sites[first_row];
        let sequence = first.sequence(self.sequences);
        self.prices.gain(tally, sequence, &first.positions(length), boundary).unwrap_or(0)
    }

    /// The arguments that the copies in `rows` must pass for the constants in which they differ.
    fn constant_arguments(&self, rows: &[usize]) -> Vec<ArgumentKind> {
        let mut distinct: Vec<&ConstantColumn> = Vec::new();
        for column in &self.constants {
            let values = &column.values;
            let varies = rows.iter().any(|&row| values[row] != values[rows[0]]);
            let is_equal =
                |other: &&ConstantColumn| rows.iter().all(|&row| values[row] == other.values[row]);
            if varies && !distinct.iter().any(is_equal) {
                distinct.push(column);
            }
        }
        distinct.iter().map(|column| column.kind).collect()
    }

    /// The better half of the best split of `whole`, if the two halves together gain more than it.
    fn best_half(&self, whole: &Estimate) -> Option<Estimate> {
        let rows = &whole.rows;
        if rows.len() < 3 {
            return None;
        }
        let by_constant = self.constants.iter().map(|ConstantColumn { values, .. }| {
            let common = commonest(rows.iter().map(|&row| values[row]));
            rows.iter().partition::<Vec<usize>, _>(|&&row| Some(values[row]) == common)
        });
        let outputs = self.outputs.iter().take(MAX_PARAMETERS);
        let by_output = outputs.map(|is_needed| rows.iter().partition(|&&row| is_needed[row]));

        let mut best_total = whole.gain;
        let mut best_half = None;
        let mut tried = FxHashSet::default();
        for (these, others) in by_constant.chain(by_output) {
            if these.is_empty() || others.is_empty() || !tried.insert(these.clone()) {
                continue;
            }
            let these = self.part(these);
            let others = self.part(others);
            if these.gain + others.gain > best_total {
                best_total = these.gain + others.gain;
                best_half = Some(if these.gain >= others.gain { these } else { others });
            }
        }
        best_half
    }
}

/// The value that occurs most often. A tie goes to the one that reached its count first.
fn commonest(values: impl Iterator<Item = Identity>) -> Option<Identity> {
    let mut counts = FxHashMap::<Identity, u32>::default();
    let mut highest_count = 0;
    let mut commonest = None;
    for value in values {
        let count = counts.entry(value).or_default();
        *count += 1;
        if *count > highest_count {
            highest_count = *count;
            commonest = Some(value);
        }
    }
    commonest
}
