//! Reads the conditions of branches.

use pareir_ir::{BinaryOp, Block, CastOp, IntPredicate, Op, Type, Value};

use super::{Evaluator, Expr};
use crate::LoopId;

/// How many wrappers of a condition, and how many dominators of a loop, are looked at.
const DEPTH: usize = 12;

/// A comparison that is known to be true.
#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub(super) predicate: IntPredicate,
    pub(super) left: Value,
    pub(super) right: Value,
}

/// A comparison other than for equality.
#[derive(Clone, Copy)]
pub(super) struct Order {
    pub(super) less: Value,
    pub(super) greater: Value,
    pub(super) signed: bool,
    pub(super) strict: bool,
}

impl Comparison {
    pub(super) fn order(self) -> Option<Order> {
        use IntPredicate::*;
        let (less, greater) = match self.predicate {
            Eq | Ne => return None,
            Ult | Ule | Slt | Sle => (self.left, self.right),
            Ugt | Uge | Sgt | Sge => (self.right, self.left),
        };
        let signed = matches!(self.predicate, Slt | Sle | Sgt | Sge);
        Some(Order {
            less,
            greater,
            signed,
            strict: matches!(self.predicate, Ult | Ugt | Slt | Sgt),
        })
    }
}

fn negated(predicate: IntPredicate) -> IntPredicate {
    use IntPredicate::*;
    match predicate {
        Eq => Ne,
        Ne => Eq,
        Ugt => Ule,
        Uge => Ult,
        Ult => Uge,
        Ule => Ugt,
        Sgt => Sle,
        Sge => Slt,
        Slt => Sge,
        Sle => Sgt,
    }
}

impl Evaluator<'_> {
    /// What it means that the integer `value` is nonzero, or that it is zero.
    pub(super) fn comparison(&self, mut value: Value, mut nonzero: bool) -> Option<Comparison> {
        let cx = self.cx;
        let body = self.body;
        let is = |value: Value, number| {
            value.as_const().and_then(|constant| cx.unsigned_value(constant)) == Some(number)
        };
        for _ in 0..DEPTH {
            let Value::Inst(inst) = self.original(value) else { break };
            let data = body.inst(inst);
            let (inner, inner_is_nonzero) = match (data.op, body.operands(inst)) {
                (Op::ICmp(IntPredicate::Ne), &[inner, zero]) if is(zero, 0) => (inner, nonzero),
                (Op::ICmp(IntPredicate::Eq), &[inner, zero]) if is(zero, 0) => (inner, !nonzero),
                (Op::ICmp(predicate), &[left, right]) => {
                    let predicate = if nonzero { predicate } else { negated(predicate) };
                    return Some(Comparison { predicate, left, right });
                }
                (Op::Binary(BinaryOp::Xor), &[inner, one]) if data.ty == Type::I1 && is(one, 1) => {
                    (inner, !nonzero)
                }
                (Op::Cast(CastOp::ZExt | CastOp::SExt), &[inner]) => (inner, nonzero),
                (Op::Cast(CastOp::Trunc), &[inner]) if self.is_extended_flag(inner) => {
                    (inner, nonzero)
                }
                (Op::Call(_), &[_, inner, _]) if self.calls_intrinsic(inst, "expect") => {
                    (inner, nonzero)
                }
                _ => break,
            };
            value = inner;
            nonzero = inner_is_nonzero;
        }
        let ty = body.type_of(cx, value);
        let predicate = if nonzero { IntPredicate::Ne } else { IntPredicate::Eq };
        cx.int_bits(ty).map(|_| Comparison {
            predicate,
            left: value,
            right: Value::Const(cx.zero(ty)),
        })
    }

    fn is_extended_flag(&self, value: Value) -> bool {
        value.as_inst().is_some_and(|inst| {
            self.body.inst(inst).op == Op::Cast(CastOp::ZExt)
                && self.body.type_of(self.cx, self.body.operands(inst)[0]) == Type::I1
        })
    }

    /// Two values as numbers, seen from `at`.
    pub(super) fn numbers(&mut self, left: Value, right: Value, at: Block) -> Option<(Expr, Expr)> {
        let left = self.operand(left, at)?;
        let right = self.operand(right, at)?;
        self.as_integer(left).zip(self.as_integer(right))
    }

    /// Whether a branch on the way to the loop proves `less <= greater`. The caller may know that
    /// one of them is 1 further out than some value, without having wrapped: that is `widened`,
    /// -1 for `less` and 1 for `greater`.
    pub(super) fn is_ordered_on_entry(
        &mut self,
        id: LoopId,
        (less, greater): (Expr, Expr),
        signed: bool,
        widened: i64,
    ) -> bool {
        let dominators = self.dominators;
        let header = self.loops[id].header;
        let above =
            std::iter::successors(Some(header), |&block| dominators.immediate_dominator(block));
        above.take(DEPTH).any(|block| {
            let mut gaps = || {
                let known = self.order_on_entry_to(block).filter(|order| order.signed == signed)?;
                let (low, high) = self.numbers(known.less, known.greater, header)?;
                if self[low].bits != self[less].bits {
                    return None;
                }
                let raised = self.sub(less, low);
                let lowered = self.sub(high, greater);
                Some((known.strict, self.signed_constant(raised)?, self.signed_constant(lowered)?))
            };
            gaps().is_some_and(|(strict, raised, lowered)| match (raised, lowered) {
                (0, 0) => true,
                (1, 0) | (0, 1) => strict,
                (0 | 1, -1) => widened == 1,
                (-1, 0 | 1) => widened == -1,
                _ => false,
            })
        })
    }

    /// What the only branch into `block`, other than back edges, has found.
    fn order_on_entry_to(&self, block: Block) -> Option<Order> {
        let mut entries = (self.cfg.predecessors(block).iter())
            .filter(|&&from| !self.dominators.dominates(block, from));
        let from = *entries.next().filter(|_| entries.next().is_none())?;
        let branch = self.body.terminator(from);
        let (Op::Br, &[condition, then, otherwise]) =
            (self.body.inst(branch).op, self.body.operands(branch))
        else {
            return None;
        };
        let known = self
            .comparison(condition, then == Value::Block(block))
            .filter(|_| then != otherwise)?;
        let is_zero =
            known.right.as_const().and_then(|constant| self.cx.unsigned_value(constant)) == Some(0);
        if known.predicate == IntPredicate::Ne && is_zero {
            return Comparison { predicate: IntPredicate::Ugt, ..known }.order();
        }
        known.order()
    }
}
