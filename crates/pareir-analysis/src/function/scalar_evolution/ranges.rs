//! Bounds on the values of expressions.

use pareir_ir::{Block, CastOp};

use super::{Algebra, Expr, ExprKind, PassedTest, Recurrence};
use crate::{LoopId, wrap_to_index};

/// The numbers from `low` to `high`, both included.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Interval {
    pub(super) low: i128,
    pub(super) high: i128,
}

impl Interval {
    pub(super) fn of_type(bits: u32, signed: bool) -> Self {
        let low = if signed { -(1 << (bits - 1)) } else { 0 };
        Self { low, high: low + (1 << bits) - 1 }
    }

    pub(super) fn point(value: i128) -> Self {
        Self { low: value, high: value }
    }

    pub(super) fn contains(self, other: Self) -> bool {
        self.low <= other.low && other.high <= self.high
    }

    pub(super) fn shifted(self, by: i128) -> Self {
        Self { low: self.low + by, high: self.high + by }
    }

    /// `self + other * factor`, unless that is too large to say anything about 64 bits.
    pub(super) fn plus_multiple(self, other: Self, factor: i128) -> Option<Self> {
        let scale =
            |end: i128| end.checked_mul(factor).filter(|scaled| scaled.unsigned_abs() < 1 << 96);
        let first = scale(other.low)?;
        let second = scale(other.high)?;
        Some(Self { low: self.low + first.min(second), high: self.high + first.max(second) })
    }

    /// What these numbers become when wrapped to a type.
    fn wrapped(self, bits: u32, signed: bool) -> Self {
        let all = Self::of_type(bits, signed);
        let moved = self.shifted(-((self.low - all.low) >> bits << bits));
        if all.contains(moved) { moved } else { all }
    }

    /// Whether any two numbers, one from each, are equal when wrapped to `bits`.
    pub(super) fn meets(self, other: Self, bits: u32) -> bool {
        let holds = |interval: Self, value: i128| {
            (value - interval.low).rem_euclid(1 << bits) <= interval.high - interval.low
        };
        holds(self, other.low) || holds(other, self.low)
    }
}

impl Algebra<'_> {
    /// A number that the integer `expr`, read as unsigned, never exceeds.
    pub fn unsigned_max(&self, expr: Expr) -> u64 {
        self.range(expr, false).high as u64
    }

    pub(super) fn range(&self, expr: Expr, signed: bool) -> Interval {
        let bits = self[expr].bits;
        self.unwrapped_range(expr)
            .map_or(Interval::of_type(bits, signed), |interval| interval.wrapped(bits, signed))
    }

    /// Numbers of which one, when wrapped, is the value of `expr`.
    fn unwrapped_range(&self, expr: Expr) -> Option<Interval> {
        Some(match self[expr].kind {
            ExprKind::Constant(value) => Interval::point(value.into()),
            ExprKind::Round(id) => Interval { low: 0, high: self.of_loop(id).last_round?.into() },
            ExprKind::Sum(constant, ref terms) => {
                let mut sum = Interval::point(constant.into());
                for &(term, coefficient) in terms {
                    let factor = wrap_to_index(coefficient.into(), self[expr].bits);
                    sum = sum.plus_multiple(self.unwrapped_range(term)?, factor.into())?;
                }
                sum
            }
            ExprKind::Cast(op, operand) => self.range(operand, op == CastOp::SExt),
            ExprKind::UDiv(dividend, divisor) => {
                let dividend = self.range(dividend, false);
                let divisor = self.range(divisor, false);
                let high = dividend.high.checked_div(divisor.low)?;
                Interval { low: dividend.low / divisor.high, high }
            }
            ExprKind::Extreme(which, left, right) => {
                let [left, right] =
                    [left, right].map(|operand| self.range(operand, which.is_signed()));
                let pick = if which.is_max() { i128::max } else { i128::min };
                Interval { low: pick(left.low, right.low), high: pick(left.high, right.high) }
            }
            _ => return None,
        })
    }

    /// How many of the lowest bits are always zero.
    pub fn trailing_zeros(&self, expr: Expr) -> u32 {
        let zeros = match &self[expr].kind {
            ExprKind::Constant(value) => value.trailing_zeros(),
            ExprKind::Sum(constant, terms) => (terms.iter())
                .map(|&(term, factor)| self.trailing_zeros(term) + factor.trailing_zeros())
                .fold(constant.trailing_zeros(), u32::min),
            ExprKind::Cast(_, operand) => self.trailing_zeros(*operand),
            _ => 0,
        };
        zeros.min(self[expr].bits)
    }

    /// Whether the exit tests keep `start + step * round` from wrapping in any round up to one that
    /// reaches `at`. The step counts as signed.
    pub(super) fn is_kept_in_range(
        &mut self,
        recurrence: Recurrence,
        id: LoopId,
        signed: bool,
        at: Option<Block>,
    ) -> bool {
        let Some(step) = self.signed_constant(recurrence.step).map(i128::from) else {
            return false;
        };
        let bits = self[recurrence.start].bits;
        let all = Interval::of_type(bits, signed);
        let rounds = self.of_loop(id).last_round.map(|last| Interval { low: 0, high: last.into() });
        let reach = rounds
            .and_then(|rounds| self.range(recurrence.start, signed).plus_multiple(rounds, step));
        if reach.is_some_and(|reach| all.contains(reach)) {
            return true;
        }
        let about_to_wrap = match step {
            0.. => Interval { low: all.high - step + 1, ..all },
            _ => Interval { high: all.low - step - 1, ..all },
        };
        let round = self.round(id, bits);
        let value = self.at_round(recurrence, round);
        (0..self.of_loop(id).tests.len()).any(|index| {
            let PassedTest { exiting, tested, allowed } = self.of_loop(id).tests[index];
            let ahead = (self[tested].bits == bits).then(|| self.difference(tested, value));
            let Some(ahead) = ahead.flatten().and_then(|distance| self.signed_constant(distance))
            else {
                return false;
            };
            let excludes = |values: Interval| !allowed.meets(values.shifted(ahead.into()), bits);
            let is_past = at.is_some_and(|at| {
                at != exiting
                    && self.loops.contains(id, at)
                    && self.dominators.dominates(exiting, at)
            });
            excludes(about_to_wrap) || (is_past && excludes(about_to_wrap.shifted(step)))
        })
    }
}
