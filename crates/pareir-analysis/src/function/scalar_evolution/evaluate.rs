//! Gives each instruction its expression.

use std::ops::{Deref, DerefMut};

use pareir_ir::{
    BinaryOp, Block, CastOp, Const, ConstKind, Flags, Inst, Op, Type, TypeData, Value,
};
use rustc_hash::FxHashMap;

use super::inductions::Increment;
use super::{Algebra, Evaluated, Expr, ExprKind, Extreme, ScalarEvolution};
use crate::{LoopId, Sizes};

/// A value whose expression would have more nodes than this is not looked into.
const LARGEST_EXPRESSION: u32 = 40;
/// How many instructions one question may visit, which also bounds the depth of recursion.
const BUDGET: u32 = 48;

pub(super) struct Evaluator<'a> {
    algebra: Algebra<'a>,
    sizes: Sizes<'a>,
    budget: u32,
    /// Whether flags went into the instruction being evaluated.
    pub(super) used_flags: bool,
    /// What has been evaluated during the current question.
    evaluated: Vec<Inst>,
    /// The increment of each induction phi.
    pub(super) increments: FxHashMap<Inst, Increment>,
}

impl<'a> Deref for Evaluator<'a> {
    type Target = Algebra<'a>;

    fn deref(&self) -> &Algebra<'a> {
        &self.algebra
    }
}

impl DerefMut for Evaluator<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.algebra
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn new(algebra: Algebra<'a>) -> Self {
        Self {
            sizes: Sizes::new(algebra.cx, algebra.body.target),
            algebra,
            budget: 0,
            used_flags: false,
            evaluated: Vec::new(),
            increments: FxHashMap::default(),
        }
    }

    pub(super) fn run(mut self) -> ScalarEvolution {
        let body = self.body;
        let loops = self.loops;
        let order = self.cfg.reverse_postorder();
        let ways_out = self.ways_out(&order);
        for block in order {
            let Some(id) = loops.loop_of(block) else { continue };
            if loops[id].header == block {
                body.phis(block).for_each(|phi| self.find_induction(phi, id));
                self.count_rounds(id, &ways_out[id]);
            }
            for inst in body.insts(block) {
                let value = match body.inst(inst).op {
                    Op::Load(_) => body.operands(inst)[0],
                    Op::Store(_) => body.operands(inst)[1],
                    Op::Debug(_) => continue,
                    _ => Value::Inst(inst),
                };
                self.budget = BUDGET;
                self.operand(value, block);
                self.evaluated.clear();
            }
        }
        self.algebra.known
    }

    /// Asks about a loop of which not all is known yet, and then forgets the instructions in it,
    /// which will get better expressions later. Also says whether any of them relied on flags.
    pub(super) fn tentatively<Answer>(
        &mut self,
        id: LoopId,
        ask: impl FnOnce(&mut Self) -> Answer,
    ) -> (Answer, bool) {
        self.budget = BUDGET;
        let answer = ask(self);
        let mut used_flags = false;
        while let Some(inst) = self.evaluated.pop() {
            if self.loops.contains(id, self.body.block_of(inst)) {
                let forgotten = self.known.values[inst].take();
                used_flags |= forgotten.is_some_and(|evaluated| evaluated.relies_on_flags);
            }
        }
        (answer, used_flags)
    }

    /// Takes one step from the budget, if there is one.
    pub(super) fn spend(&mut self) -> bool {
        self.budget.checked_sub(1).map(|left| self.budget = left).is_some()
    }

    /// `value` as seen from the block `at`: a loop that has been left has no current round.
    pub(super) fn operand(&mut self, value: Value, at: Block) -> Option<Expr> {
        let expr = match value {
            Value::Inst(inst) => self.instruction(inst).filter(|&expr| {
                self.is_current(inst, at)
                    || !self.any_node(expr, &mut |kind| {
                        matches!(*kind, ExprKind::Round(id) if !self.loops.contains(id, at))
                    })
            }),
            Value::Const(constant) => self.constant_address(constant, at),
            _ => None,
        };
        expr.or_else(|| self.opaque(value))
    }

    /// Whether `at` is in every loop that `inst` is in.
    pub(super) fn is_current(&self, inst: Inst, at: Block) -> bool {
        self.loops.loop_of(self.body.block_of(inst)).is_none_or(|id| self.loops.contains(id, at))
    }

    pub(super) fn is_small(&self, expr: Expr) -> bool {
        self[expr].size <= LARGEST_EXPRESSION
    }

    fn instruction(&mut self, inst: Inst) -> Option<Expr> {
        if let Some(known) = self.known.values[inst] {
            return Some(known.expr);
        }
        let bits = self.width_of(self.body.inst(inst).ty)?;
        if !self.spend() {
            return None;
        }
        let outer_used_flags = std::mem::take(&mut self.used_flags);
        let expr = self.operation(inst, bits).filter(|&expr| self.is_small(expr));
        let relies_on_flags = std::mem::replace(&mut self.used_flags, outer_used_flags);
        let expr = expr.or_else(|| self.opaque(Value::Inst(inst)))?;
        self.known.values[inst] = Some(Evaluated { expr, relies_on_flags });
        self.evaluated.push(inst);
        Some(expr)
    }

    fn operation(&mut self, inst: Inst, bits: u32) -> Option<Expr> {
        let cx = self.cx;
        let body = self.body;
        let data = body.inst(inst);
        let operands = body.operands(inst);
        let at = body.block_of(inst);
        match data.op {
            Op::Binary(op) => {
                let left = self.operand(operands[0], at)?;
                let right = self.operand(operands[1], at)?;
                self.binary(op, data.flags, left, right, at)
            }
            Op::Cast(CastOp::SExt) => self.resized(operands[0], bits, true, at),
            Op::Cast(CastOp::ZExt) if data.flags.contains(Flags::NNEG) => {
                self.never_negative(operands[0], bits, at)
            }
            Op::Cast(CastOp::ZExt | CastOp::Trunc) => self.resized(operands[0], bits, false, at),
            Op::Cast(CastOp::BitCast) => self.operand(operands[0], at),
            Op::Cast(CastOp::PtrToInt) => {
                let address = self.operand(operands[0], at)?;
                let number = self.as_integer(address)?;
                Some(self.resize_unsigned(number, bits))
            }
            Op::Gep(source) => self.gep(source, operands, at),
            Op::Phi if self.loops.loop_of(at).is_none_or(|id| self.loops[id].header != at) => {
                self.merged(inst, |_| true)
            }
            Op::Select if cx.int_bits(data.ty).is_some() => self.selected(operands, at),
            Op::Call(_) => {
                let which = [Extreme::UMin, Extreme::UMax, Extreme::SMin, Extreme::SMax]
                    .into_iter()
                    .find(|which| self.calls_intrinsic(inst, which.keyword()))?;
                let &[left, right] = body.arguments(cx, inst) else { return None };
                let left = self.operand(left, at)?;
                let right = self.operand(right, at)?;
                Some(self.extreme(which, left, right))
            }
            _ => None,
        }
    }

    /// Whether `inst` calls `llvm.<stem>.i<bits>`.
    pub(super) fn calls_intrinsic(&self, inst: Inst, stem: &str) -> bool {
        let name = self.body.callee(self.cx, inst).and_then(|callee| callee.name);
        let rest = name
            .and_then(|name| self.cx[name].strip_prefix(b"llvm.")?.strip_prefix(stem.as_bytes()));
        rest.is_some_and(|suffix| suffix.starts_with(b".i"))
    }

    fn binary(
        &mut self,
        op: BinaryOp,
        flags: Flags,
        left: Expr,
        right: Expr,
        at: Block,
    ) -> Option<Expr> {
        let bits = self[left].bits;
        let constant = self.unsigned_constant(right);
        let power = constant.filter(|&shift| shift < bits.into()).map(|shift| 1i128 << shift);
        Some(match op {
            BinaryOp::Add => self.add(left, right),
            BinaryOp::Sub => self.sub(left, right),
            BinaryOp::Mul => self.mul(left, right),
            BinaryOp::Shl => self.mul_constant(left, power?),
            BinaryOp::UDiv => self.udiv(left, right),
            BinaryOp::LShr => {
                let divisor = self.constant(bits, power?);
                self.udiv(left, divisor)
            }
            BinaryOp::Or
                if constant.is_some_and(|mask| bit_width(mask) <= self.trailing_zeros(left)) =>
            {
                self.add(left, right)
            }
            BinaryOp::Or if flags.contains(Flags::DISJOINT) => {
                self.used_flags = true;
                self.add(left, right)
            }
            BinaryOp::Xor if self.signed_constant(right) == Some(-1) => self.sub(right, left),
            BinaryOp::And => {
                let mask = constant.filter(|&mask| mask != 0)?;
                if bit_width(mask) != mask.trailing_zeros() + mask.count_ones() {
                    return None;
                }
                let low = self.resize_unsigned(left, bit_width(mask));
                let low = self.resize(low, bits, false, Some(at));
                let unit = self.constant(bits, 1 << mask.trailing_zeros());
                let units = self.udiv(low, unit);
                self.mul(units, unit)
            }
            _ => return None,
        })
    }

    /// Extends a `value` that is never negative. Either extension is right; the signed one is taken
    /// only where it finds a recurrence.
    fn never_negative(&mut self, value: Value, bits: u32, at: Block) -> Option<Expr> {
        let unsigned = self.resized(value, bits, false, at)?;
        let narrow = self.operand(value, at)?;
        if self.innermost_recurrence(narrow).is_none()
            || self.innermost_recurrence(unsigned).is_some()
        {
            return Some(unsigned);
        }
        self.used_flags = true;
        self.resized(value, bits, true, at)
    }

    /// The one expression of all that `phi` takes from the chosen blocks.
    pub(super) fn merged(&mut self, phi: Inst, chosen: impl Fn(Block) -> bool) -> Option<Expr> {
        let body = self.body;
        let dominators = self.dominators;
        let mut exprs = (body.incoming(phi))
            .filter(|&(_, from)| dominators.is_reachable(from) && chosen(from))
            .map(|(value, _)| self.operand(value, body.block_of(phi)));
        let first = exprs.next()??;
        exprs.all(|other| other == Some(first)).then_some(first)
    }

    fn selected(&mut self, operands: &[Value], at: Block) -> Option<Expr> {
        let order = self.comparison(operands[0], true)?.order()?;
        let greatest = match [operands[1], operands[2]] {
            arms if arms == [order.greater, order.less] => true,
            arms if arms == [order.less, order.greater] => false,
            _ => return None,
        };
        let left = self.operand(order.less, at)?;
        let right = self.operand(order.greater, at)?;
        Some(self.extreme(Extreme::new(order.signed, greatest), left, right))
    }

    fn constant_address(&mut self, constant: Const, at: Block) -> Option<Expr> {
        let cx = self.cx;
        let ConstKind::Expr(expr) = &cx[constant].kind else { return None };
        if cx.address_space(cx[constant].ty).is_none() || !self.spend() {
            return None;
        }
        let operands: Vec<_> = expr.operands.iter().map(|&operand| Value::Const(operand)).collect();
        match expr.op {
            Op::Gep(source) => self.gep(source, &operands, at),
            Op::Cast(CastOp::BitCast) => self.operand(operands[0], at),
            _ => None,
        }
    }

    fn gep(&mut self, source: Type, operands: &[Value], at: Block) -> Option<Expr> {
        let cx = self.cx;
        let sizes = self.sizes;
        let mut address = self.operand(operands[0], at)?;
        let mut outer = None;
        for &index in &operands[1..] {
            let field = index.as_const().and_then(|index| cx.field_index(index));
            let element = outer.map_or(Some(source), |outer| cx.indexed_type(outer, field))?;
            address = match outer.replace(element) {
                _ if field == Some(0) => address,
                Some(ty) if cx.struct_fields(ty).is_some() => {
                    self.add_constant(address, sizes.offset_of(ty, field?)?.into())
                }
                // Versions of LLVM disagree on whether a vector's elements are padded.
                Some(ty) if matches!(cx[ty], TypeData::Vector { .. }) => return None,
                _ => {
                    let bits = self[address].bits;
                    let index = self.resized(index, bits, true, at)?;
                    self.add_multiple(address, index, sizes.size_of(element)?)
                }
            };
            if !self.is_small(address) {
                return None;
            }
        }
        Some(address)
    }
}

fn bit_width(value: u64) -> u32 {
    u64::BITS - value.leading_zeros()
}
