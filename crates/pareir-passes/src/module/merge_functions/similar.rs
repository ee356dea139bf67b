//! Chooses which functions of one skeleton share a body, and what its extra parameters are.

use pareir_analysis::ArgumentKind;
use pareir_ir::{Const, Context, GlobalId, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::census::{Candidate, Cell, Census};
use super::groups::groups_by;
use super::policy::Policy;
use super::savings::{Route, Scales, own_calls};
use super::{Member, Merge};
use crate::Driver;

pub(super) const MAX_PARAMETERS: usize = 12;
/// How many of the functions after it each one is tried with, which keeps the search linear.
const WINDOW: usize = 96;

pub(super) fn find(
    cx: &Context,
    driver: &dyn Driver,
    census: &Census,
    policy: &Policy,
) -> Vec<Merge> {
    let scales = Scales { cx, model: policy.model };
    let is_worth_trying = |candidate: &&Candidate| {
        let form = &candidate.form;
        let least = scales.route(candidate, candidate.is_needed(), &[ArgumentKind::Zero]).bytes;
        form.can_forward && form.has_room && (!policy.weighs_cost || form.bytes > least)
    };
    let grids = driver.parallel_map(&census.families, |family| {
        let candidates = family.iter().filter(is_worth_trying);
        let kin = groups_by(candidates, |candidate| fixed_cells(candidate));
        Vec::from_iter(kin.into_iter().map(|kin| Grid::new(scales, policy.weighs_cost, kin)))
    });
    let grids: Vec<Grid> = grids.into_iter().flatten().collect();
    let chosen = driver.parallel_map(&grids, Grid::choose_clusters);
    let clusters = || {
        let by_grid = grids.iter().zip(&chosen);
        by_grid.flat_map(|(grid, clusters)| clusters.iter().map(move |cluster| (grid, cluster)))
    };

    // A function that is now passed as an argument needs its symbol, which may undo a gain.
    let mut passed = Vec::new();
    for (grid, cluster) in clusters() {
        for argument in cluster.rows.iter().flat_map(|&row| grid.arguments(cluster, row)) {
            cx.collect_symbols(argument, &mut passed);
        }
    }
    let passed = FxHashSet::from_iter(passed);
    let paying = clusters().filter(|(grid, cluster)| grid.pays(grid.gain(cluster, &passed)));
    paying.map(|(grid, cluster)| grid.merge(cluster, &passed)).collect()
}

/// What functions must have in common to share a body: where they call themselves, and the
/// constants that cannot be parameters.
fn fixed_cells(candidate: &Candidate) -> Vec<(usize, Option<Cell>)> {
    let mut own = own_calls(candidate).peekable();
    let fixed = candidate.form.holes.iter().enumerate().filter_map(|(number, hole)| {
        if own.next_if_eq(&number).is_some() {
            return Some((number, None));
        }
        hole.growth.is_none().then_some((number, Some(candidate.cells[number])))
    });
    fixed.collect()
}

/// A row for each function, and a column for each hole that is not the same in all.
struct Grid<'a> {
    scales: Scales<'a>,
    weighs_cost: bool,
    holes: Vec<usize>,
    /// Sorted, so that similar rows are near each other.
    rows: Vec<Row<'a>>,
    /// The kind of each constant, by the number that it has in the rows.
    kinds: Vec<ArgumentKind>,
}

struct Row<'a> {
    /// The constants, numbered in order of appearance.
    values: Vec<u32>,
    function: &'a Candidate,
}

/// Rows that are to share one body.
struct Cluster {
    rows: Vec<usize>,
    /// The parameter of each column that varies. Columns that agree in every row have one parameter.
    parameter_of: Vec<Option<u32>>,
    /// For each parameter, one of its columns.
    columns: Vec<usize>,
}

impl<'a> Grid<'a> {
    fn new(scales: Scales<'a>, weighs_cost: bool, kin: Vec<&'a Candidate>) -> Self {
        let own: FxHashSet<usize> = own_calls(kin[0]).collect();
        let varies =
            |&hole: &usize| kin.iter().any(|other| other.cells[hole] != kin[0].cells[hole]);
        let holes: Vec<_> =
            (0..kin[0].cells.len()).filter(|hole| !own.contains(hole) && varies(hole)).collect();
        let mut numbers = FxHashMap::default();
        let mut kinds = Vec::new();
        let mut number = |cell: Cell| {
            *numbers.entry(cell).or_insert_with(|| {
                kinds.push(ArgumentKind::of(scales.cx, Value::Const(cell.constant(scales.cx))));
                kinds.len() as u32 - 1
            })
        };
        let row = |function: &'a Candidate| Row {
            values: holes.iter().map(|&hole| number(function.cells[hole])).collect(),
            function,
        };
        let mut rows: Vec<Row> = kin.into_iter().map(row).collect();
        rows.sort_by(|a, b| a.values.cmp(&b.values));
        // Equal functions that are still here are not worth a stub, and a linker may fold them.
        rows.dedup_by(|a, b| a.values == b.values);
        Self { scales, weighs_cost, holes, rows, kinds }
    }

    fn choose_clusters(&self) -> Vec<Cluster> {
        let mut free: Vec<usize> = (0..self.rows.len()).rev().collect();
        let mut clusters = Vec::new();
        while let Some(seed) = free.pop() {
            let window = free.len().saturating_sub(WINDOW);
            if let Some(cluster) = self.grow(seed, &free[window..]) {
                let rest = free.split_off(window);
                free.extend(rest.into_iter().filter(|row| !cluster.rows.contains(row)));
                clusters.push(cluster);
            }
        }
        clusters
    }

    /// Takes in the nearest rows first, each if it adds to the gain. The first pair may lose
    /// bytes that later rows win back.
    fn grow(&self, seed: usize, others: &[usize]) -> Option<Cluster> {
        let parameter_of = vec![None; self.holes.len()];
        let mut cluster = Cluster { rows: vec![seed], parameter_of, columns: Vec::new() };
        let distance = |&row: &usize| Some((self.with_row(&cluster, row)?.columns.len(), row));
        let mut nearest: Vec<_> = others.iter().filter_map(distance).collect();
        nearest.sort_unstable();
        let mut best = None;
        for (_, row) in nearest {
            let Some(larger) = self.with_row(&cluster, row) else { continue };
            let gain = self.gain(&larger, &FxHashSet::default());
            if !self.weighs_cost || Some(gain) > best {
                cluster = larger;
                best = Some(gain);
            }
        }
        self.pays(best?).then_some(cluster)
    }

    /// `cluster` with one more row, or `None` if that takes too many parameters.
    fn with_row(&self, cluster: &Cluster, row: usize) -> Option<Cluster> {
        let first = &self.rows[cluster.rows[0]].values;
        let new = &self.rows[row].values;
        let key = |column: usize| (cluster.parameter_of[column], first[column], new[column]);
        let mut parameter_of = vec![None; first.len()];
        let mut columns = Vec::new();
        for (column, parameter) in parameter_of.iter_mut().enumerate() {
            if cluster.parameter_of[column].is_some() || first[column] != new[column] {
                let known = columns.iter().position(|&other| key(other) == key(column));
                *parameter = Some(known.unwrap_or(columns.len()) as u32);
                columns.extend(known.is_none().then_some(column));
                if columns.len() > MAX_PARAMETERS {
                    return None;
                }
            }
        }
        Some(Cluster { rows: [&cluster.rows[..], &[row]].concat(), parameter_of, columns })
    }

    fn pays(&self, gain: i64) -> bool {
        !self.weighs_cost || gain > 0
    }

    fn gain(&self, cluster: &Cluster, passed: &FxHashSet<GlobalId>) -> i64 {
        let leader = self.rows[cluster.rows[0]].function;
        let growth = self.varying(cluster).filter_map(|(hole, _)| leader.form.holes[hole].growth);
        let host = self.scales.host(leader, cluster.columns.len(), growth.map(i64::from).sum());
        let saved = cluster.rows.iter().map(|&row| {
            i64::from(self.rows[row].function.form.bytes)
                - i64::from(self.route(cluster, row, passed).bytes)
        });
        saved.sum::<i64>() - host
    }

    fn route(&self, cluster: &Cluster, row: usize, passed: &FxHashSet<GlobalId>) -> Route {
        let Row { values, function } = &self.rows[row];
        let kinds = cluster.columns.iter().map(|&column| self.kinds[values[column] as usize]);
        let kinds: smallvec::SmallVec<[_; MAX_PARAMETERS]> = kinds.collect();
        self.scales.route(function, function.is_needed() || passed.contains(&function.id), &kinds)
    }

    /// The holes that become parameters, each with its parameter.
    fn varying(&self, cluster: &Cluster) -> impl Iterator<Item = (usize, u32)> {
        let columns = self.holes.iter().zip(&cluster.parameter_of);
        columns.filter_map(|(&hole, &parameter)| Some((hole, parameter?)))
    }

    fn arguments(&self, cluster: &Cluster, row: usize) -> Vec<Const> {
        let cells = &self.rows[row].function.cells;
        let holes = cluster.columns.iter().map(|&column| self.holes[column]);
        holes.map(|hole| cells[hole].constant(self.scales.cx)).collect()
    }

    fn merge(&self, cluster: &Cluster, passed: &FxHashSet<GlobalId>) -> Merge {
        let member = |&row: &usize| {
            let Route { fate, redirect, .. } = self.route(cluster, row, passed);
            let id = self.rows[row].function.id;
            let arguments = self.arguments(cluster, row);
            Member { id, fate, redirect, arguments }
        };
        let leader = self.rows[cluster.rows[0]].function;
        let holes = &leader.form.holes;
        let parameters = self.varying(cluster).map(|(hole, parameter)| (holes[hole].at, parameter));
        Merge {
            members: cluster.rows.iter().map(member).collect(),
            parameters: parameters.collect(),
            own_calls: own_calls(leader).map(|hole| holes[hole].at.user).collect(),
            renames_host: false,
        }
    }
}
