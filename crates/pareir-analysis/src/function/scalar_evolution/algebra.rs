//! Builds expressions, always in their canonical form.

use std::cell::OnceCell;
use std::ops::{Deref, Index};

use pareir_ir::{Body, Cfg, Context, DominatorTree, Inst, Lists, Type, TypeData, Value};
use smallvec::{SmallVec, smallvec};

use super::{
    Expr, ExprData, ExprKind, Extreme, Interval, Recurrence, ScalarEvolution, Terms, truncated,
};
use crate::{Analyses, LoopId, Loops, wrap_to_index};

/// A function's scalar evolution, with room for more expressions. The operands of an operation
/// have the same width, and are integers unless it says otherwise.
pub struct Algebra<'a> {
    pub cx: &'a Context,
    pub body: &'a Body,
    pub cfg: &'a Cfg,
    pub dominators: &'a DominatorTree,
    pub loops: &'a Loops,
    pub(super) known: ScalarEvolution,
    pub(super) instructions: OnceCell<Lists<Expr, Inst>>,
}

impl Deref for Algebra<'_> {
    type Target = ScalarEvolution;

    fn deref(&self) -> &ScalarEvolution {
        &self.known
    }
}

impl Index<Expr> for Algebra<'_> {
    type Output = ExprData;

    fn index(&self, expr: Expr) -> &ExprData {
        &self.known.exprs[expr]
    }
}

impl<'a> Algebra<'a> {
    /// Copies the analysis: make one for a function, not one for each loop.
    pub fn new(cx: &'a Context, body: &'a Body, analyses: &'a dyn Analyses) -> Self {
        let known = analyses.scalar_evolution().clone();
        Self::from_parts(known, cx, body, analyses.cfg(), analyses.dominators(), analyses.loops())
    }

    pub fn from_parts(
        known: ScalarEvolution,
        cx: &'a Context,
        body: &'a Body,
        cfg: &'a Cfg,
        dominators: &'a DominatorTree,
        loops: &'a Loops,
    ) -> Self {
        Self { cx, body, cfg, dominators, loops, known, instructions: OnceCell::new() }
    }

    /// The analysis, with every expression made so far.
    pub fn into_evolution(self) -> ScalarEvolution {
        self.known
    }

    /// What `value` is where it is defined, unless it is poison. Only integers and plain pointers
    /// of up to 64 bits have an expression.
    pub fn of(&mut self, value: Value) -> Option<Expr> {
        let known = value.as_inst().and_then(|inst| *self.known.values.get(inst)?);
        known.map(|known| known.expr).or_else(|| self.opaque(value))
    }

    /// `value`, not looked into.
    pub fn opaque(&mut self, value: Value) -> Option<Expr> {
        let ty = self.body.type_of(self.cx, value);
        let bits = self.width_of(ty)?;
        if self.cx.address_space(ty).is_some() {
            let offset = self.constant(bits, 0);
            return Some(self.address(value, offset));
        }
        Some(match value.as_const().and_then(|constant| self.cx.signed_value(constant)) {
            Some(number) => self.constant(bits, number),
            None => self.node(bits, ExprKind::Value(value)),
        })
    }

    pub(super) fn width_of(&self, ty: Type) -> Option<u32> {
        let bits = match self.cx[ty] {
            TypeData::Int(bits) => bits,
            TypeData::Pointer { space, .. } => {
                let pointer = self.cx[self.body.target].layout.pointer(space);
                (pointer.bits == pointer.index_bits).then_some(pointer.bits)?
            }
            _ => return None,
        };
        (bits <= 64).then_some(bits)
    }

    /// `value`, wrapped to `bits`.
    pub fn constant(&mut self, bits: u32, value: i128) -> Expr {
        self.node(bits, ExprKind::Constant(truncated(value as u64, bits)))
    }

    pub fn unsigned_constant(&self, expr: Expr) -> Option<u64> {
        match self[expr].kind {
            ExprKind::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn signed_constant(&self, expr: Expr) -> Option<i64> {
        Some(wrap_to_index(self.unsigned_constant(expr)?.into(), self[expr].bits))
    }

    pub fn round(&mut self, id: LoopId, bits: u32) -> Expr {
        self.node(bits, ExprKind::Round(id))
    }

    pub(super) fn address(&mut self, base: Value, offset: Expr) -> Expr {
        self.node(self[offset].bits, ExprKind::Address { base, offset })
    }

    /// The pointer that an address is derived from, and the bytes added to it.
    pub fn base_and_offset(&self, expr: Expr) -> Option<(Value, Expr)> {
        match self[expr].kind {
            ExprKind::Address { base, offset } => Some((base, offset)),
            _ => None,
        }
    }

    /// `left + right`, where `left` may be an address.
    pub fn add(&mut self, left: Expr, right: Expr) -> Expr {
        self.add_multiple(left, right, 1)
    }

    /// `left - right`, where `left` may be an address.
    pub fn sub(&mut self, left: Expr, right: Expr) -> Expr {
        self.add_multiple(left, right, u64::MAX)
    }

    /// `expr + value`, where `expr` may be an address.
    pub fn add_constant(&mut self, expr: Expr, value: i128) -> Expr {
        let constant = self.constant(self[expr].bits, value);
        self.add(expr, constant)
    }

    /// `left - right`, for two integers or two addresses with the same base.
    pub fn difference(&mut self, left: Expr, right: Expr) -> Option<Expr> {
        match (self.base_and_offset(left), self.base_and_offset(right)) {
            (None, None) => Some(self.sub(left, right)),
            (Some((left_base, left_offset)), Some((right_base, right_offset)))
                if left_base == right_base =>
            {
                Some(self.sub(left_offset, right_offset))
            }
            _ => None,
        }
    }

    pub fn mul_constant(&mut self, expr: Expr, factor: i128) -> Expr {
        let zero = self.constant(self[expr].bits, 0);
        self.add_multiple(zero, expr, factor as u64)
    }

    pub fn mul(&mut self, left: Expr, right: Expr) -> Expr {
        let bits = self.common_width(left, right);
        let (left_constant, left_terms) = self.terms(left);
        let (constant, terms) = self.terms(right);
        let mut all: Terms = scaled(&terms, left_constant).collect();
        all.extend(scaled(&left_terms, constant));
        for &(first, factor) in &left_terms {
            for (second, coefficient) in scaled(&terms, factor) {
                let factors = self.factors(first).into_iter().chain(self.factors(second)).collect();
                all.push((self.product(bits, factors), coefficient));
            }
        }
        self.sum(bits, left_constant.wrapping_mul(constant), all)
    }

    /// The unsigned quotient, which is any number at all where the divisor is zero.
    pub fn udiv(&mut self, dividend: Expr, divisor: Expr) -> Expr {
        let bits = self.common_width(dividend, divisor);
        if let Some(by @ 1..) = self.unsigned_constant(divisor).map(i128::from) {
            let Interval { low, high } = self.range(dividend, false);
            if by == 1 {
                return dividend;
            } else if low / by == high / by {
                return self.constant(bits, low / by);
            } else if let ExprKind::Sum(0, terms) = &self[dividend].kind
                && let [(term, coefficient)] = terms[..]
                && i128::from(coefficient) % by == 0
                && self.range(term, false).high < (1 << bits) / i128::from(coefficient)
            {
                return self.mul_constant(term, i128::from(coefficient) / by);
            }
        }
        self.node(bits, ExprKind::UDiv(dividend, divisor))
    }

    pub fn extreme(&mut self, which: Extreme, left: Expr, right: Expr) -> Expr {
        let bits = self.common_width(left, right);
        for (less, greater) in [(left, right), (right, left)] {
            let range = |expr| self.range(expr, which.is_signed());
            if less == greater || range(less).high <= range(greater).low {
                return if which.is_max() { greater } else { less };
            }
        }
        self.node(bits, ExprKind::Extreme(which, left.min(right), left.max(right)))
    }

    /// Whether `expr`, which may be an address, is made only of values from outside the loop.
    pub fn is_invariant(&self, expr: Expr, id: LoopId) -> bool {
        !self.any_node(expr, &mut |kind| match *kind {
            ExprKind::Round(other) => self.loops.contains(id, self.loops[other].header),
            _ => (kind.value().and_then(Value::as_inst))
                .is_some_and(|inst| self.loops.contains(id, self.body.block_of(inst))),
        })
    }

    pub fn any_node(&self, expr: Expr, test: &mut impl FnMut(&ExprKind) -> bool) -> bool {
        let kind = &self[expr].kind;
        test(kind) || kind.operands().into_iter().any(|operand| self.any_node(operand, test))
    }

    /// `expr`, which may be an address, as a recurrence of the loop. An invariant has step zero.
    pub fn recurrence(&mut self, expr: Expr, id: LoopId) -> Option<Recurrence> {
        if let Some((base, offset)) = self.base_and_offset(expr) {
            let Recurrence { start, step } = self.recurrence(offset, id)?;
            let start = self.address(base, start);
            return self.is_invariant(start, id).then_some(Recurrence { start, step });
        }
        let bits = self[expr].bits;
        let (constant, terms) = self.terms(expr);
        let mut start = Terms::new();
        let mut step = self.constant(bits, 0);
        for (term, coefficient) in terms {
            let mut factors = self.factors(term);
            let round = factors.iter().position(|&factor| self[factor].kind == ExprKind::Round(id));
            let round = round.map(|position| factors.remove(position));
            if !factors.iter().all(|&factor| self.is_invariant(factor, id)) {
                return None;
            } else if round.is_some() {
                let rest = self.product(bits, factors);
                step = self.add_multiple(step, rest, coefficient);
            } else {
                start.push((term, coefficient));
            }
        }
        Some(Recurrence { start: self.sum(bits, constant, start), step })
    }

    /// The innermost loop of which `expr` is a recurrence with a step, and that recurrence.
    pub fn innermost_recurrence(&mut self, expr: Expr) -> Option<(LoopId, Recurrence)> {
        let mut innermost = None;
        self.any_node(expr, &mut |kind| {
            if let ExprKind::Round(id) = *kind {
                innermost = innermost.max(Some(id));
            }
            false
        });
        Some((innermost?, self.recurrence(expr, innermost?)?))
    }

    /// The value of a recurrence in the given round.
    pub fn at_round(&mut self, Recurrence { start, step }: Recurrence, round: Expr) -> Expr {
        let distance = self.mul(step, round);
        self.add(start, distance)
    }

    pub(super) fn add_multiple(&mut self, left: Expr, right: Expr, factor: u64) -> Expr {
        if let Some((base, offset)) = self.base_and_offset(left) {
            let offset = self.add_multiple(offset, right, factor);
            return self.address(base, offset);
        }
        let bits = self.common_width(left, right);
        let (constant, mut terms) = self.terms(left);
        let (more, more_terms) = self.terms(right);
        terms.extend(scaled(&more_terms, factor));
        self.sum(bits, constant.wrapping_add(more.wrapping_mul(factor)), terms)
    }

    pub(super) fn terms(&self, expr: Expr) -> (u64, Terms) {
        match &self[expr].kind {
            ExprKind::Constant(value) => (*value, Terms::new()),
            ExprKind::Sum(constant, terms) => (*constant, terms.clone()),
            ExprKind::Address { .. } => panic!("an address is not a number"),
            _ => (0, smallvec![(expr, 1)]),
        }
    }

    fn factors(&self, term: Expr) -> SmallVec<[Expr; 4]> {
        match &self[term].kind {
            ExprKind::Product(factors) => factors.clone(),
            _ => smallvec![term],
        }
    }

    fn sum(&mut self, bits: u32, constant: u64, mut terms: Terms) -> Expr {
        terms.sort_unstable();
        terms.dedup_by(|(term, coefficient), (kept_term, total)| {
            let is_same = term == kept_term;
            if is_same {
                *total = total.wrapping_add(*coefficient);
            }
            is_same
        });
        terms.retain(|(_, coefficient)| {
            *coefficient = truncated(*coefficient, bits);
            *coefficient != 0
        });
        match (truncated(constant, bits), &terms[..]) {
            (constant, []) => self.node(bits, ExprKind::Constant(constant)),
            (0, &[(only, 1)]) => only,
            (constant, _) => self.node(bits, ExprKind::Sum(constant, terms)),
        }
    }

    fn product(&mut self, bits: u32, mut factors: SmallVec<[Expr; 4]>) -> Expr {
        factors.sort_unstable();
        match factors[..] {
            [] => self.constant(bits, 1),
            [only] => only,
            _ => self.node(bits, ExprKind::Product(factors)),
        }
    }

    fn common_width(&self, left: Expr, right: Expr) -> u32 {
        assert_eq!(self[left].bits, self[right].bits, "operands have the same width");
        self[left].bits
    }

    pub(super) fn node(&mut self, bits: u32, kind: ExprKind) -> Expr {
        let size =
            kind.operands().iter().map(|&operand| self[operand].size).fold(1, u32::saturating_add);
        let exprs = &mut self.known.exprs;
        let entry = self.known.ids.entry(ExprData { kind, bits, size });
        *entry.or_insert_with_key(|data| exprs.push(data.clone()))
    }
}

fn scaled(terms: &Terms, factor: u64) -> impl Iterator<Item = (Expr, u64)> {
    terms.iter().map(move |&(term, coefficient)| (term, coefficient.wrapping_mul(factor)))
}
