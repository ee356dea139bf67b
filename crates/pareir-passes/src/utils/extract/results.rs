//! What the new function returns: all that any copy needs.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use pareir_ir::{ConstKind, Context, Type, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::shared::{Columns, Operand, inner_operand};

pub(super) enum Origin {
    /// The result at this position of the code.
    Output(usize),
    /// A value that depends on the edge by which this exit is taken.
    Merged { exit: usize, by_edge: Vec<Operand> },
}

#[derive(Default)]
pub(super) struct Results {
    /// The outputs come first, in the order of the code.
    pub(super) all: Vec<(Type, Origin)>,
    /// The result for a copy, one of its exits and one of the values there.
    pub(super) merged: FxHashMap<(usize, usize, usize), usize>,
}

/// Exit values can share a result if they have the same results of the region on the same edges.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Pattern {
    exit: usize,
    ty: Type,
    inner: Vec<Option<usize>>,
}

impl Results {
    pub(super) fn new(columns: &mut Columns) -> Option<Self> {
        let copies = columns.copies;
        let mut this = Self::default();
        if copies[0].interface.exits.is_empty() {
            return Some(this);
        }
        let outputs = copies.iter().flat_map(|copy| {
            copy.interface.outputs.iter().filter_map(|&inst| copy.position_of(Value::Inst(inst)))
        });
        for position in outputs.collect::<BTreeSet<_>>() {
            this.all.push((copies[0].inst(position).ty, Origin::Output(position)));
        }
        for ((pattern, _), members) in this.group_exit_values(columns) {
            let by_edge = (0..pattern.inner.len()).map(|edge| {
                let cells = members.iter().map(|&(copy, values)| (copy, values[edge]));
                edge_operand(columns, pattern.ty, cells)
            });
            let by_edge = by_edge.collect::<Option<_>>()?;
            this.all.push((pattern.ty, Origin::Merged { exit: pattern.exit, by_edge }));
        }
        Some(this)
    }

    pub(super) fn of_output(&self, position: usize) -> Option<usize> {
        let found = self.all.binary_search_by_key(&position, |(_, origin)| match origin {
            Origin::Output(position) => *position,
            Origin::Merged { .. } => usize::MAX,
        });
        found.ok()
    }

    /// Groups the exit values that can share a result. A group has at most one
    /// member from each copy: its nth value of one pattern.
    fn group_exit_values<'a>(&mut self, columns: &Columns<'a>) -> Groups<'a> {
        let mut groups = Groups::default();
        for (index, copy) in columns.copies.iter().enumerate() {
            let mut counts = FxHashMap::<Pattern, usize>::default();
            let mut known = FxHashMap::default();
            for (exit, data) in copy.interface.exits.iter().enumerate() {
                let values = data.values.iter().enumerate();
                for (nth, value) in values.filter(|(_, value)| value.uniform().is_none()) {
                    let by_edge = value.by_edge.as_slice();
                    let group = *known.entry((exit, by_edge)).or_insert_with(|| {
                        let inner = by_edge.iter().map(|&value| copy.position_of(value)).collect();
                        let ty = copy.body().type_of(columns.cx, by_edge[0]);
                        let pattern = Pattern { exit, ty, inner };
                        let count = counts.entry(pattern.clone()).or_default();
                        *count += 1;
                        let entry = groups.entry((pattern, *count));
                        let group = entry.index();
                        entry.or_default().push((index, by_edge));
                        group
                    });
                    self.merged.insert((index, exit, nth), self.all.len() + group);
                }
            }
        }
        groups
    }
}

type Groups<'a> = IndexMap<(Pattern, usize), Vec<(usize, &'a [Value])>, FxBuildHasher>;

/// What a result is on one edge. The copies that are not among `cells` ignore the result.
fn edge_operand(
    columns: &mut Columns,
    ty: Type,
    cells: impl Iterator<Item = (usize, Value)> + Clone,
) -> Option<Operand> {
    let (copy, value) = cells.clone().next()?;
    // The linker may drop a symbol together with the only functions that use it.
    let is_fit = cells.clone().count() == columns.copies.len() || !holds_symbol(columns.cx, value);
    let fixed = columns.fixed(cells.clone()).filter(|_| is_fit);
    inner_operand(&columns.copies[copy], value).or(fixed).or_else(|| {
        let mut column = vec![Value::Const(columns.cx.poison(ty)); columns.copies.len()];
        for (copy, value) in cells {
            column[copy] = value;
        }
        columns.parameter(column)
    })
}

fn holds_symbol(cx: &Context, value: Value) -> bool {
    let mut found = false;
    if let Value::Const(constant) = value {
        cx.walk_constant(constant, &mut |part| found |= matches!(part.kind, ConstKind::Slot(_)));
    }
    found
}
