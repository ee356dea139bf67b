//! Changes the width of expressions.

use pareir_ir::{Block, CastOp};

use super::{Algebra, Expr, ExprKind, Interval, Recurrence};
use crate::wrap_to_index;

impl Algebra<'_> {
    /// The integer `expr`, zero-extended or truncated to `bits`, which is at most 64.
    pub fn resize_unsigned(&mut self, expr: Expr, bits: u32) -> Expr {
        self.resize(expr, bits, false, None)
    }

    /// `expr`, extended or truncated to `bits`. With `at`, the result need only be right in that
    /// block.
    pub(super) fn resize(
        &mut self,
        expr: Expr,
        bits: u32,
        signed: bool,
        at: Option<Block>,
    ) -> Expr {
        match bits.cmp(&self[expr].bits) {
            std::cmp::Ordering::Less => self.truncate(expr, bits),
            std::cmp::Ordering::Equal => expr,
            std::cmp::Ordering::Greater => self.extend(expr, bits, signed, at),
        }
    }

    /// An integer as it is, and an address as a number unless it has none that is stable.
    pub(super) fn as_integer(&mut self, expr: Expr) -> Option<Expr> {
        let Some((base, offset)) = self.base_and_offset(expr) else { return Some(expr) };
        let space = self.cx.address_space(self.body.type_of(self.cx, base))?;
        self.cx[self.body.target].layout.is_integral(space).then(|| {
            let number = self.node(self[expr].bits, ExprKind::PtrToInt(base));
            self.add(number, offset)
        })
    }

    fn truncate(&mut self, expr: Expr, bits: u32) -> Expr {
        match self[expr].kind.clone() {
            ExprKind::Constant(value) => self.constant(bits, value.into()),
            ExprKind::Round(id) => self.round(id, bits),
            ExprKind::Cast(op, operand) => self.resize(operand, bits, op == CastOp::SExt, None),
            ExprKind::Sum(constant, terms) => {
                let constant = self.constant(bits, constant.into());
                terms.into_iter().fold(constant, |sum, (term, coefficient)| {
                    let term = self.truncate(term, bits);
                    self.add_multiple(sum, term, coefficient)
                })
            }
            // A truncated factor can turn into a sum, and many of those multiply out too far.
            ExprKind::Product(factors) if factors.len() == 2 => {
                let [left, right] = [0, 1].map(|index| self.truncate(factors[index], bits));
                self.mul(left, right)
            }
            _ => self.node(bits, ExprKind::Cast(CastOp::Trunc, expr)),
        }
    }

    fn extend(&mut self, expr: Expr, bits: u32, signed: bool, at: Option<Block>) -> Expr {
        let range = self.range(expr, signed);
        match self[expr].kind {
            ExprKind::Constant(_) => return self.constant(bits, range.low),
            ExprKind::Cast(CastOp::ZExt, operand) => return self.extend(operand, bits, false, at),
            ExprKind::Cast(CastOp::SExt, operand) if signed => {
                return self.extend(operand, bits, true, at);
            }
            _ => {}
        }
        if let Some((id, recurrence)) = self.innermost_recurrence(expr)
            && self.is_kept_in_range(recurrence, id, signed, at)
        {
            let start = self.extend(recurrence.start, bits, signed, at);
            let step = self.extend(recurrence.step, bits, true, at);
            let round = self.round(id, bits);
            return self.at_round(Recurrence { start, step }, round);
        }
        if let ExprKind::Sum(constant @ 1.., _) = self[expr].kind {
            let constant = i128::from(wrap_to_index(constant.into(), self[expr].bits));
            let rest = self.add_constant(expr, -constant);
            let all = Interval::of_type(self[expr].bits, signed);
            if all.contains(self.range(rest, signed).shifted(constant)) {
                let rest = self.extend(rest, bits, signed, at);
                return self.add_constant(rest, constant);
            }
        }
        let op = if range.low < 0 { CastOp::SExt } else { CastOp::ZExt };
        self.node(bits, ExprKind::Cast(op, expr))
    }
}
