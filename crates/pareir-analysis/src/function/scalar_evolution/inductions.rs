//! Finds the phis that are recurrences, and follows what flags promise about them.

use pareir_ir::{BinaryOp, Block, CastOp, Flags, Inst, InstData, Op, Value};

use super::{Evaluated, Evaluator, Expr, Induction, Interval, Recurrence};
use crate::LoopId;

/// How many casts and phis, or how many operations on a recurrence, are looked through.
const DEPTH: usize = 8;

/// The one instruction that makes an induction phi's next value from its present one.
#[derive(Clone, Copy)]
pub(super) struct Increment {
    pub(super) inst: Inst,
    /// The operand that is not the phi. It means nothing for a GEP.
    amount: Value,
    step: Expr,
    /// The value on entry, if it is the same one on every edge.
    start: Option<Value>,
}

fn no_wrap(signed: bool) -> Flags {
    if signed { Flags::NSW } else { Flags::NUW }
}

impl Evaluator<'_> {
    pub(super) fn find_induction(&mut self, phi: Inst, id: LoopId) {
        let Some(itself) = self.opaque(Value::Inst(phi)) else { return };
        self.known.values[phi] = Some(Evaluated { expr: itself, relies_on_flags: false });
        let loops = self.loops;
        let (found, relies_on_flags) = self.tentatively(id, |this| {
            let next = this.merged(phi, |from| loops.contains(id, from))?;
            let step = this.difference(next, itself).filter(|&step| this.is_invariant(step, id))?;
            let start = this.merged(phi, |from| !loops.contains(id, from))?;
            Some(Recurrence { start, step })
        });
        let Some(recurrence) = found else { return };
        let bits = self[itself].bits;
        let round = self.round(id, bits);
        let expr = self.at_round(recurrence, round);
        if self.is_small(expr) {
            self.known.values[phi] = Some(Evaluated { expr, relies_on_flags });
            let induction = Induction { phi, no_unsigned_wrap: false, no_signed_wrap: false };
            self.known.loops[id].inductions.push(induction);
            let increment = self.increment(phi, id, recurrence.step);
            self.increments.extend(increment.map(|increment| (phi, increment)));
        }
    }

    fn increment(&self, phi: Inst, id: LoopId, step: Expr) -> Option<Increment> {
        let only_value = |is_inside| {
            let mut values = (self.body.incoming(phi))
                .filter(|&(_, from)| self.loops.contains(id, from) == is_inside)
                .map(|(value, _)| value);
            values.next().filter(|&first| values.all(|other| other == first))
        };
        let inst = self.original(only_value(true)?).as_inst()?;
        let &[left, right, ..] = self.body.operands(inst) else { return None };
        let is_phi = |value| self.original(value) == Value::Inst(phi);
        let amount = match self.body.inst(inst).op {
            Op::Binary(BinaryOp::Add | BinaryOp::Sub) | Op::Gep(_) if is_phi(left) => right,
            Op::Binary(BinaryOp::Add) if is_phi(right) => left,
            _ => return None,
        };
        Some(Increment { inst, amount, step, start: only_value(false) })
    }

    /// What `value` is a copy of, through pointer casts and phis with one edge.
    pub(super) fn original(&self, mut value: Value) -> Value {
        for _ in 0..DEPTH {
            let Value::Inst(inst) = value else { break };
            let data = self.body.inst(inst);
            value = match (data.op, self.body.operands(inst)) {
                (Op::Phi, &[only, _]) => only,
                (Op::Cast(CastOp::BitCast), &[only])
                    if self.cx.address_space(data.ty).is_some() =>
                {
                    only
                }
                _ => break,
            };
        }
        value
    }

    /// The integer `value`, extended or truncated to `bits`, as seen from `at`.
    pub(super) fn resized(
        &mut self,
        value: Value,
        bits: u32,
        signed: bool,
        at: Block,
    ) -> Option<Expr> {
        let expr = self.operand(value, at)?;
        if self[expr].bits < bits
            && let Some(wide) = self.extended_by_flags(value, bits, signed, at)
            && self.is_small(wide)
        {
            self.used_flags = true;
            return Some(wide);
        }
        Some(self.resize(expr, bits, signed, Some(at)))
    }

    /// An operation that is poison if it wraps can as well be done on extended operands.
    fn extended_by_flags(
        &mut self,
        value: Value,
        bits: u32,
        signed: bool,
        at: Block,
    ) -> Option<Expr> {
        let body = self.body;
        let inst = self.original(value).as_inst().filter(|&inst| self.is_current(inst, at))?;
        if !self.spend() {
            return None;
        }
        if let Some(&increment) = self.increments.get(&inst) {
            return self.extended_induction(inst, increment, bits, signed, at);
        }
        let data = body.inst(inst);
        let operands = body.operands(inst);
        let op = match data.op {
            Op::Binary(BinaryOp::Or) if data.flags.contains(Flags::DISJOINT) => BinaryOp::Add,
            Op::Binary(op) if data.flags.contains(no_wrap(signed)) => op,
            _ => return None,
        };
        let left = self.resized(operands[0], bits, signed, at)?;
        let right = self.resized(operands[1], bits, signed, at)?;
        Some(match op {
            BinaryOp::Add => self.add(left, right),
            BinaryOp::Sub => self.sub(left, right),
            BinaryOp::Mul => self.mul(left, right),
            BinaryOp::Shl => {
                let shift = self.unsigned_constant(right).filter(|&shift| shift < 64)?;
                self.mul_constant(left, 1 << shift)
            }
            _ => return None,
        })
    }

    /// Once the increment has wrapped, the phi is poison for the rest of the loop.
    fn extended_induction(
        &mut self,
        phi: Inst,
        increment: Increment,
        bits: u32,
        signed: bool,
        at: Block,
    ) -> Option<Expr> {
        let id = self.loops.loop_of(self.body.block_of(phi))?;
        let data = self.body.inst(increment.inst);
        let start = increment.start?;
        let is_flagged = |signed| data.flags.contains(no_wrap(signed));
        let mut is_never_negative =
            |value| self.operand(value, at).is_some_and(|expr| self.range(expr, true).low >= 0);
        let signed = if is_flagged(signed) {
            signed
        } else {
            let grows = is_flagged(true) && data.op == Op::Binary(BinaryOp::Add);
            (grows && is_never_negative(start) && is_never_negative(increment.amount))
                .then_some(true)?
        };
        let start = self.resized(start, bits, signed, at)?;
        let amount = self.resized(increment.amount, bits, signed, at)?;
        let step =
            self.mul_constant(amount, if data.op == Op::Binary(BinaryOp::Sub) { -1 } else { 1 });
        let round = self.round(id, bits);
        self.is_invariant(step, id).then(|| self.at_round(Recurrence { start, step }, round))
    }

    /// Whether the recurrence `value` is poison once its constant, signed steps have wrapped it.
    pub(super) fn is_poison_if_wrapped(
        &mut self,
        mut value: Value,
        id: LoopId,
        mut signed: bool,
    ) -> bool {
        let body = self.body;
        let header = self.loops[id].header;
        for _ in 0..DEPTH {
            let Value::Inst(inst) = self.original(value) else { break };
            if let Some(&increment) = self.increments.get(&inst) {
                return body.block_of(inst) == header && self.forbids_wrap(increment, signed);
            }
            let data = body.inst(inst);
            let operands = body.operands(inst);
            let keeps_range = match data.op {
                Op::Cast(CastOp::SExt) => signed,
                Op::Cast(CastOp::ZExt) => {
                    signed = false;
                    true
                }
                Op::Binary(BinaryOp::Add | BinaryOp::Sub) => data.flags.contains(no_wrap(signed)),
                Op::Gep(_) => !signed && data.flags.intersects(Flags::NUSW | Flags::NUW),
                _ => false,
            };
            let is_invariant = |&operand: &Value| {
                self.operand(operand, header).is_some_and(|expr| self.is_invariant(expr, id))
            };
            if !keeps_range || !operands[1..].iter().all(is_invariant) {
                break;
            }
            value = operands[0];
        }
        false
    }

    fn forbids_wrap(&self, increment: Increment, signed: bool) -> bool {
        let Some(step) = self.signed_constant(increment.step).map(i128::from) else { return false };
        let InstData { op, flags, .. } = *self.body.inst(increment.inst);
        match op {
            Op::Gep(_) => {
                !signed && (flags.contains(Flags::NUSW) || (flags.contains(Flags::NUW) && step > 0))
            }
            // Subtracting the least number is not adding its negation.
            _ if step == Interval::of_type(self[increment.step].bits, true).low => false,
            _ => {
                flags.contains(no_wrap(signed))
                    && (signed || (step < 0) == (op == Op::Binary(BinaryOp::Sub)))
            }
        }
    }
}
