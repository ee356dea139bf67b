//! Lays the copies of a region side by side. The values that they have in one place form a column,
//! and each column becomes one operand of the shared code.

use indexmap::IndexSet;
use pareir_analysis::{Destination, ParameterRules, Refusal, RegionInterface};
use pareir_ir::{Const, ConstKind, Context, Inst, Metadata, Op, Shape, Use, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::RegionCopy;

use super::results::Results;
use crate::utils::copies::common_op;
use crate::utils::promises::needs_noundef;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    /// The result at this position of the code.
    Code(usize),
    Sunk(usize),
    Parameter(usize),
    /// A constant or metadata, in the slots of this copy.
    Fixed(usize, Value),
    Piece(usize),
    Exit(usize),
    /// Where a leading phi's first value comes from.
    Start,
}

/// One instruction of the shared code. A `ret` has no operands here: its value is a result.
pub(super) struct SharedInst {
    pub(super) op: Op,
    pub(super) operands: Vec<Operand>,
}

/// One function that can serve one or several copies.
pub struct SharedRegion {
    pub(super) code: Vec<SharedInst>,
    /// For each piece, the position at which its code ends.
    pub(super) piece_ends: Vec<usize>,
    pub(super) results: Results,
    arguments: Vec<Vec<Value>>,
    exit_count: usize,
}

impl SharedRegion {
    /// Checks that the copies do the same to whatever they are given.
    pub fn new(cx: &Context, copies: &[RegionCopy]) -> Result<Self, Refusal> {
        let shared = Self::compare(cx, copies).ok_or(Refusal::CopiesDiffer)?;
        let body = copies[0].body();
        let parameters = shared.arguments(0).iter().map(|&argument| body.type_of(cx, argument));
        if !body.target.can_take(cx, parameters) {
            return Err(Refusal::TooManyParameters);
        }
        if !body.target.can_return(cx, body.signature(cx).function, &shared.result_types()) {
            return Err(Refusal::TooManyResults);
        }
        Ok(shared)
    }

    /// What a copy passes, in its own ids and slots.
    pub fn arguments(&self, copy: usize) -> &[Value] {
        &self.arguments[copy]
    }

    /// How many values the function returns, not counting the exit selector.
    pub fn result_count(&self) -> usize {
        self.results.all.len()
    }

    pub fn exit_count(&self) -> usize {
        self.exit_count
    }

    fn compare(cx: &Context, copies: &[RegionCopy]) -> Option<Self> {
        let (first, others) = copies.split_first()?;
        let ends = piece_ends(first);
        if !others.iter().all(|other| piece_ends(other) == ends && frames_agree(first, other)) {
            return None;
        }
        let exits: Vec<_> = copies.iter().map(exit_numbers).collect();
        let rules = copies.iter().map(|copy| ParameterRules::new(cx, copy.body())).collect();
        let mut columns = Columns { cx, copies, rules, parameters: IndexSet::default() };
        let keeps_noundef = needs_noundef(cx, first.body());
        let mut rows = vec![Vec::new(); copies.len()];
        let mut code = Vec::with_capacity(first.interface.code.len());
        for position in 0..first.interface.code.len() {
            let op = common_op(cx, copies.iter().map(|copy| copy.inst(position)), keeps_noundef)?;
            for ((row, copy), exits) in rows.iter_mut().zip(copies).zip(&exits) {
                read_operands(copy, exits, copy.interface.code[position], row);
            }
            if rows.iter().any(|row| row.len() != rows[0].len()) {
                return None;
            }
            let operands = (0..rows[0].len()).map(|index| columns.operand(&rows, index));
            code.push(SharedInst { op, operands: operands.collect::<Option<_>>()? });
        }
        let results = Results::new(&mut columns)?;
        let arguments_of =
            |copy| columns.parameters.iter().map(|column: &Vec<_>| column[copy]).collect();
        Some(Self {
            code,
            piece_ends: ends,
            results,
            arguments: (0..copies.len()).map(arguments_of).collect(),
            exit_count: first.interface.exits.len(),
        })
    }
}

fn piece_ends(copy: &RegionCopy) -> Vec<usize> {
    let RegionInterface { pieces, code, .. } = copy.interface;
    let mut end = 0;
    let ends = pieces.iter().map(|piece| {
        end += code.as_slice()[end..].iter().take_while(|inst| piece.contains(inst)).count();
        end
    });
    ends.collect()
}

/// Whether the exits and the allocations that move correspond.
fn frames_agree<'a>(first: &RegionCopy<'a>, other: &RegionCopy<'a>) -> bool {
    let edges = |copy: &RegionCopy<'a>| copy.interface.exits.iter().map(|exit| &exit.edges);
    let slots = |copy: &RegionCopy<'a>| {
        let body = copy.body();
        copy.interface.sunk.iter().map(move |&slot| (body.inst(slot).op, body.operands(slot)))
    };
    edges(first).eq(edges(other)) && slots(first).eq(slots(other))
}

fn exit_numbers(copy: &RegionCopy) -> FxHashMap<Destination, usize> {
    copy.interface.exits.iter().map(|exit| exit.destination).zip(0..).collect()
}

/// An operand as one copy has it.
#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Inside(Operand),
    Outside(Value, Use),
}

/// Reads the operands of `user` into `row`. A phi's edges are put
/// in the order of the pieces, after the one from outside.
fn read_operands(
    copy: &RegionCopy,
    exits: &FxHashMap<Destination, usize>,
    user: Inst,
    row: &mut Vec<Cell>,
) {
    let body = copy.body();
    let interface = copy.interface;
    let cell = |value: Value, index| match value {
        Value::Block(block) => Cell::Inside(match interface.piece_entered(body, block) {
            Some(piece) => Operand::Piece(piece),
            None => Operand::Exit(exits[&Destination::Block(block)]),
        }),
        _ => inner_operand(copy, value)
            .map_or(Cell::Outside(value, Use { user, index }), Cell::Inside),
    };
    row.clear();
    match body.inst(user).op {
        Op::Ret => {}
        Op::Phi => {
            if let Some(value) = interface.initial_value(body, user) {
                let at = Use { user, index: 0 };
                row.extend([Cell::Outside(value, at), Cell::Inside(Operand::Start)]);
            }
            let inside = |(value, from)| Some((interface.piece_ending(body, from)?, value));
            let mut edges: Vec<_> = body.incoming(user).filter_map(inside).collect();
            edges.sort_by_key(|&(piece, _)| piece);
            for (piece, value) in edges {
                row.extend([cell(value, 0), Cell::Inside(Operand::Piece(piece))]);
            }
        }
        _ => row
            .extend(body.operands(user).iter().zip(0..).map(|(&value, index)| cell(value, index))),
    }
}

/// `value` as the new function has it, if it is made there.
pub(super) fn inner_operand(copy: &RegionCopy, value: Value) -> Option<Operand> {
    let sunk = || copy.interface.sunk.get_index_of(&value.as_inst()?).map(Operand::Sunk);
    copy.position_of(value).map(Operand::Code).or_else(sunk)
}

pub(super) struct Columns<'a> {
    pub(super) cx: &'a Context,
    pub(super) copies: &'a [RegionCopy<'a>],
    /// The rules of each copy's function.
    rules: Vec<ParameterRules<'a>>,
    /// For each parameter, what each copy passes.
    parameters: IndexSet<Vec<Value>, FxBuildHasher>,
}

impl Columns<'_> {
    fn operand(&mut self, rows: &[Vec<Cell>], index: usize) -> Option<Operand> {
        if let first @ Cell::Inside(operand) = rows[0][index] {
            return rows.iter().all(|row| row[index] == first).then_some(operand);
        }
        let outside = |row: &Vec<Cell>| match row[index] {
            Cell::Outside(value, at) => Some((value, at)),
            Cell::Inside(_) => None,
        };
        let (column, uses): (Vec<_>, Vec<_>) = rows.iter().map(outside).collect::<Option<_>>()?;
        if let Some(fixed) = self.fixed(column.iter().copied().enumerate()) {
            return Some(fixed);
        }
        let may_vary = |(copy, at): (usize, Use)| {
            self.copies[copy].body().inst(at.user).op == Op::Phi
                || self.rules[copy].can_be_parameter(at)
        };
        if !uses.into_iter().enumerate().all(may_vary) {
            return None;
        }
        self.parameter(column)
    }

    /// The constant or metadata that all of these copies have, if they have the same.
    pub(super) fn fixed(&self, mut cells: impl Iterator<Item = (usize, Value)>) -> Option<Operand> {
        let meaning = |copy: usize, value| match value {
            Value::Const(constant) => {
                Some(Metadata::Const(self.unbound(&self.copies[copy], constant)))
            }
            Value::Metadata(slot) => match self.copies[copy].body().shape(slot) {
                Shape::Content(content) => Some(content),
                _ => None,
            },
            _ => None,
        };
        let (copy, value) = cells.next()?;
        let first = meaning(copy, value)?;
        let is_shared = cells.all(|(copy, value)| meaning(copy, value) == Some(first));
        is_shared.then_some(Operand::Fixed(copy, value))
    }

    /// The parameter for which the copies pass `column`. Equal columns share one.
    pub(super) fn parameter(&mut self, column: Vec<Value>) -> Option<Operand> {
        let cx = self.cx;
        let ty = self.copies[0].body().type_of(cx, column[0]);
        let fits = |(copy, &value): (&RegionCopy, &Value)| {
            copy.body().type_of(cx, value) == ty
                && !value.as_const().is_some_and(|constant| cx.may_trap(constant))
        };
        if !self.rules[0].can_pass(ty) || !self.copies.iter().zip(&column).all(fits) {
            return None;
        }
        let (index, _) = self.parameters.insert_full(column);
        Some(Operand::Parameter(index))
    }

    /// A stand-in for `constant` that is the same in every body. An intrinsic that the module does
    /// not declare is known by its name.
    fn unbound(&self, copy: &RegionCopy, constant: Const) -> Const {
        let cx = self.cx;
        cx.map_constant(constant, &mut |part| {
            let ConstKind::Slot(slot) = part.kind else { return None };
            let kind = match copy.definition.bindings.global(slot) {
                Some(symbol) => ConstKind::Global(symbol),
                None => ConstKind::Bytes(cx[cx[copy.body().global_slots()[slot]].name?].into()),
            };
            Some(cx.constant(part.ty, kind))
        })
    }
}
