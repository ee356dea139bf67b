//! Solves an exit test for the round in which it first fails.

use pareir_ir::IntPredicate;

use super::conditions::{Comparison, Order};
use super::exits::{ExitTest, MOST_TESTS};
use super::{Evaluator, Expr, Extreme, Interval, PassedTest, Recurrence};

impl Evaluator<'_> {
    pub(super) fn count(&mut self, test: ExitTest) -> Option<Expr> {
        match test.stays.order() {
            Some(order) => self.count_until_bound(test, order),
            None if test.stays.predicate == IntPredicate::Ne => self.count_until_equal(test),
            None => None,
        }
    }

    fn count_until_equal(&mut self, test: ExitTest) -> Option<Expr> {
        let ExitTest { id, exiting, stays: Comparison { left, right, .. }, .. } = test;
        let first = self.operand(left, exiting)?;
        let second = self.operand(right, exiting)?;
        let gap = self.difference(first, second).or_else(|| {
            let (first, second) = self.numbers(left, right, exiting)?;
            Some(self.sub(first, second))
        })?;
        let Recurrence { start, step } = self.recurrence(gap, id)?;
        let step = self.signed_constant(step).filter(|&step| step != 0)?;
        let bits = self[gap].bits;
        let stride = step.unsigned_abs();
        self.note_passed(test, gap, Interval { low: 1, ..Interval::of_type(bits, false) });

        let distance = self.mul_constant(start, (-step.signum()).into());
        let twos = stride.trailing_zeros();
        // A recurrence that stepped over its end would go on until it wraps.
        let must_hit = stride > 1
            && test.is_only_end
            && [(left, second), (right, first)].into_iter().any(|(moving, end)| {
                self.is_invariant(end, id)
                    && [false, true]
                        .into_iter()
                        .any(|signed| self.is_poison_if_wrapped(moving, id, signed))
            });
        let (dividend, divisor) = if must_hit {
            (distance, stride)
        } else if self.trailing_zeros(distance) >= twos {
            (self.mul_constant(distance, inverse(stride >> twos).into()), 1 << twos)
        } else {
            return None;
        };
        let divisor = self.constant(bits, divisor.into());
        Some(self.udiv(dividend, divisor))
    }

    fn count_until_bound(&mut self, test: ExitTest, order: Order) -> Option<Expr> {
        let id = test.id;
        let signed = order.signed;
        let (less, greater) = self.numbers(order.less, order.greater, test.exiting)?;
        let rises = self.is_invariant(greater, id);
        let (value, moving, mut bound) =
            if rises { (order.less, less, greater) } else { (order.greater, greater, less) };
        if !self.is_invariant(bound, id) {
            return None;
        }
        let Recurrence { mut start, step } = self.recurrence(moving, id)?;
        let step = i128::from(self.signed_constant(step)?);

        let all = Interval::of_type(self[bound].bits, signed);
        let bounds = self.range(bound, signed);
        let strict = i128::from(order.strict);
        let allowed = if rises {
            Interval { high: bounds.high - strict, ..all }
        } else {
            Interval { low: bounds.low + strict, ..all }
        };
        self.note_passed(test, moving, allowed);
        if step == 0 || (step > 0) != rises {
            return None;
        }
        let room = if rises { all.high - allowed.high } else { allowed.low - all.low };
        if room < step.abs() && !self.is_poison_if_wrapped(value, id, signed) {
            return None;
        }
        // An inclusive bound may be the last number of its type, which has no successor.
        if room == 0 && !test.is_only_end {
            if self[bound].bits == 64 {
                return None;
            }
            start = self.resize(start, 64, signed, None);
            bound = self.resize(bound, 64, signed, None);
        }
        let widened = if order.strict { 0 } else { step.signum() };
        let signed = signed || self[bound].bits != self[moving].bits;
        bound = self.add_constant(bound, widened);

        let ends = if rises { (start, bound) } else { (bound, start) };
        if !self.is_ordered_on_entry(id, ends, signed, widened as i64) {
            bound = self.extreme(Extreme::new(signed, rises), start, bound);
        }
        let distance = if rises { self.sub(bound, start) } else { self.sub(start, bound) };
        Some(self.divided_rounding_up(distance, step.abs()))
    }

    fn divided_rounding_up(&mut self, distance: Expr, stride: i128) -> Expr {
        let bits = self[distance].bits;
        let divisor = self.constant(bits, stride);
        if stride.count_ones() == 1 && self.trailing_zeros(distance) >= stride.ilog2() {
            return self.udiv(distance, divisor);
        }
        if self.range(distance, false).high + stride <= 1 << bits {
            let padded = self.add_constant(distance, stride - 1);
            return self.udiv(padded, divisor);
        }
        let one = self.constant(bits, 1);
        let first = self.extreme(Extreme::UMin, distance, one);
        let rest = self.sub(distance, first);
        let further = self.udiv(rest, divisor);
        self.add(first, further)
    }

    fn note_passed(&mut self, test: ExitTest, tested: Expr, allowed: Interval) {
        let tests = &mut self.known.loops[test.id].tests;
        if tests.len() < MOST_TESTS {
            tests.push(PassedTest { exiting: test.exiting, tested, allowed });
        }
    }
}

/// The number whose wrapping product with `odd` is 1. Each step doubles the bits that are right.
fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))))
}
