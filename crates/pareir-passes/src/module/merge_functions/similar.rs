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
    let is_worth_trying = |it: &&Candidate| {
        let least = scales.route(it, it.is_needed(), &[ArgumentKind::Zero]).bytes;
        it.form.can_forward && it.form.has_room && (!policy.weighs_cost || it.form.bytes > least)
    };
    let grids = driver.parallel_map(&census.families, |family| {
        let kin = groups_by(family.iter().filter(is_worth_trying), |it| fixed_cells(it));
        Vec::from_iter(kin.into_iter().map(|kin| Grid::new(scales, policy.weighs_cost, kin)))
    });
    let grids: Vec<Grid> = grids.into_iter().flatten().collect();
    let groups = driver.parallel_map(&grids, Grid::choose_groups);
    let groups =
        || grids.iter().zip(&groups).flat_map(|(grid, it)| it.iter().map(move |it| (grid, it)));

    // A function that is now passed as an argument needs its symbol, which may undo a gain.
    let mut passed = Vec::new();
    for (grid, group) in groups() {
        let arguments = group.rows.iter().flat_map(|&row| grid.arguments(group, row));
        arguments.for_each(|argument| cx.collect_symbols(argument, &mut passed));
    }
    let passed = FxHashSet::from_iter(passed);
    let paying = groups().filter(|(grid, group)| grid.pays(grid.gain(group, &passed)));
    paying.map(|(grid, group)| grid.merge(group, &passed)).collect()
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
    /// For each number in a row.
    kinds: Vec<ArgumentKind>,
}

struct Row<'a> {
    /// The constants, numbered in order of appearance.
    values: Vec<u32>,
    function: &'a Candidate,
}

struct Group {
    rows: Vec<usize>,
    /// For each column. Columns that agree in every row have one parameter.
    parameter_of: Vec<Option<u32>>,
    /// A column of each parameter.
    columns: Vec<usize>,
}

impl<'a> Grid<'a> {
    fn new(scales: Scales<'a>, weighs_cost: bool, kin: Vec<&'a Candidate>) -> Self {
        let own: FxHashSet<usize> = own_calls(kin[0]).collect();
        let varies = |&hole: &usize| kin.iter().any(|it| it.cells[hole] != kin[0].cells[hole]);
        let holes: Vec<_> =
            (0..kin[0].cells.len()).filter(|it| !own.contains(it) && varies(it)).collect();
        let (mut numbers, mut kinds) = (FxHashMap::default(), Vec::new());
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

    fn choose_groups(&self) -> Vec<Group> {
        let mut free: Vec<usize> = (0..self.rows.len()).rev().collect();
        let mut groups = Vec::new();
        while let Some(seed) = free.pop() {
            let window = free.len().saturating_sub(WINDOW);
            if let Some(group) = self.grow(seed, &free[window..]) {
                let rest = free.split_off(window);
                free.extend(rest.into_iter().filter(|row| !group.rows.contains(row)));
                groups.push(group);
            }
        }
        groups
    }

    /// Takes in the nearest rows first, each if it adds to the gain. The first pair may lose
    /// bytes that later rows win back.
    fn grow(&self, seed: usize, others: &[usize]) -> Option<Group> {
        let parameter_of = vec![None; self.holes.len()];
        let mut group = Group { rows: vec![seed], parameter_of, columns: Vec::new() };
        let distance = |&row: &usize| Some((self.with_row(&group, row)?.columns.len(), row));
        let mut nearest: Vec<_> = others.iter().filter_map(distance).collect();
        nearest.sort_unstable();
        let mut best = None;
        for (_, row) in nearest {
            let Some(larger) = self.with_row(&group, row) else { continue };
            let gain = self.gain(&larger, &FxHashSet::default());
            if !self.weighs_cost || Some(gain) > best {
                (group, best) = (larger, Some(gain));
            }
        }
        self.pays(best?).then_some(group)
    }

    /// `None` if that takes too many parameters.
    fn with_row(&self, group: &Group, row: usize) -> Option<Group> {
        let (first, new) = (&self.rows[group.rows[0]].values, &self.rows[row].values);
        let key = |column: usize| (group.parameter_of[column], first[column], new[column]);
        let (mut parameter_of, mut columns) = (vec![None; first.len()], Vec::new());
        for (column, parameter) in parameter_of.iter_mut().enumerate() {
            if group.parameter_of[column].is_some() || first[column] != new[column] {
                let known = columns.iter().position(|&other| key(other) == key(column));
                *parameter = Some(known.unwrap_or(columns.len()) as u32);
                columns.extend(known.is_none().then_some(column));
                if columns.len() > MAX_PARAMETERS {
                    return None;
                }
            }
        }
        Some(Group { rows: [&group.rows[..], &[row]].concat(), parameter_of, columns })
    }

    fn pays(&self, gain: i64) -> bool {
        !self.weighs_cost || gain > 0
    }

    fn gain(&self, group: &Group, passed: &FxHashSet<GlobalId>) -> i64 {
        let leader = self.rows[group.rows[0]].function;
        let growth = self.varying(group).filter_map(|(hole, _)| leader.form.holes[hole].growth);
        let host = self.scales.host(leader, group.columns.len(), growth.map(i64::from).sum());
        let saved = group.rows.iter().map(|&row| {
            i64::from(self.rows[row].function.form.bytes)
                - i64::from(self.route(group, row, passed).bytes)
        });
        saved.sum::<i64>() - host
    }

    fn route(&self, group: &Group, row: usize, passed: &FxHashSet<GlobalId>) -> Route {
        let Row { values, function } = &self.rows[row];
        let kinds = group.columns.iter().map(|&column| self.kinds[values[column] as usize]);
        let kinds: smallvec::SmallVec<[_; MAX_PARAMETERS]> = kinds.collect();
        self.scales.route(function, function.is_needed() || passed.contains(&function.id), &kinds)
    }

    /// The holes that become parameters, each with its parameter.
    fn varying(&self, group: &Group) -> impl Iterator<Item = (usize, u32)> {
        self.holes.iter().zip(&group.parameter_of).filter_map(|(&hole, &it)| Some((hole, it?)))
    }

    fn arguments(&self, group: &Group, row: usize) -> Vec<Const> {
        let cells = &self.rows[row].function.cells;
        group.columns.iter().map(|&it| cells[self.holes[it]].constant(self.scales.cx)).collect()
    }

    fn merge(&self, group: &Group, passed: &FxHashSet<GlobalId>) -> Merge {
        let member = |&row: &usize| {
            let Route { fate, redirect, .. } = self.route(group, row, passed);
            let (id, arguments) = (self.rows[row].function.id, self.arguments(group, row));
            Member { id, fate, redirect, arguments }
        };
        let leader = self.rows[group.rows[0]].function;
        let holes = &leader.form.holes;
        Merge {
            members: group.rows.iter().map(member).collect(),
            parameters: self.varying(group).map(|(hole, it)| (holes[hole].at, it)).collect(),
            own_calls: own_calls(leader).map(|hole| holes[hole].at.user).collect(),
        }
    }
}
