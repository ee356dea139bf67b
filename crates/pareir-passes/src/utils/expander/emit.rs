//! Inserts the instructions that compute an expression.

use pareir_analysis::{Algebra, Expr, ExprData, ExprKind, Extreme, LoopId, Terms, wrap_to_index};
use pareir_ir::{BinaryOp, Block, CastOp, Inst, InstData, IntPredicate, Op, Position, Type, Value};

use super::Expander;

impl Expander<'_, '_, '_> {
    pub(super) fn emit(&mut self, expr: Expr, before: Inst) -> Option<Value> {
        let cx = self.editor.cx;
        let ExprData { kind, bits, .. } = self.algebra[expr].clone();
        let ty = cx.int_type(bits);
        if let Some(value) = self.derive_from_induction(expr, before) {
            return Some(value);
        }
        Some(match kind {
            ExprKind::Constant(number) => self.constant(bits, number.into()),
            ExprKind::Value(value) => self.leaf(value, before)?,
            ExprKind::Round(id) => self.new_counter(id, bits, before)?,
            ExprKind::Sum(constant, terms) => self.sum(bits, constant, terms, before)?,
            ExprKind::Product(factors) => {
                let is_stepped = self.algebra.stepped_loop(expr).is_some();
                let mut product = self.factor(factors[0], is_stepped, before)?;
                for &factor in &factors[1..] {
                    let factor = self.factor(factor, is_stepped, before)?;
                    product = self.binary(BinaryOp::Mul, product, factor, before);
                }
                product
            }
            ExprKind::Cast(op, operand) => {
                let operand = self.value(operand, before)?;
                self.insert(Op::Cast(op), ty, &[operand], before)
            }
            ExprKind::UDiv(dividend, divisor) => {
                let dividend = self.value(dividend, before)?;
                let divisor = self.safe_divisor(divisor, before)?;
                self.binary(BinaryOp::UDiv, dividend, divisor, before)
            }
            ExprKind::Extreme(which, left, right) => {
                let left = self.value(left, before)?;
                let right = self.value(right, before)?;
                self.extreme(which, left, right, before)
            }
            ExprKind::PtrToInt(pointer) => {
                let pointer = self.leaf(pointer, before)?;
                self.insert(Op::Cast(CastOp::PtrToInt), ty, &[pointer], before)
            }
            ExprKind::Address { base, offset } => {
                let base = self.leaf(base, before)?;
                if self.algebra.unsigned_constant(offset) == Some(0) {
                    return Some(base);
                }
                let offset = self.value(offset, before)?;
                self.offset_pointer(base, offset, before)?
            }
        })
    }

    /// One factor of a product. A loop's step is frozen, since poison times round 0 is still
    /// poison.
    fn factor(&mut self, factor: Expr, is_stepped: bool, before: Inst) -> Option<Value> {
        let value = self.value(factor, before)?;
        if !is_stepped || matches!(self.algebra[factor].kind, ExprKind::Round(_)) {
            return Some(value);
        }
        let ty = self.editor.cx.int_type(self.algebra[factor].bits);
        Some(self.insert(Op::Freeze, ty, &[value], self.hoisted(factor, before)))
    }

    fn sum(&mut self, bits: u32, constant: u64, mut terms: Terms, before: Inst) -> Option<Value> {
        let signed = |number: u64| i128::from(wrap_to_index(number.into(), bits));
        terms.sort_by_key(|&(_, coefficient)| signed(coefficient) < 0);
        let (_, first_coefficient) = terms[0];
        let starts_negative = signed(first_coefficient) < 0;
        let mut sum = starts_negative.then(|| self.constant(bits, signed(constant)));
        for (term, coefficient) in terms {
            let mut term = self.value(term, before)?;
            let factor = signed(coefficient);
            if factor.abs() != 1 {
                term = self.binary(BinaryOp::Mul, term, self.constant(bits, factor.abs()), before);
            }
            let op = if factor < 0 { BinaryOp::Sub } else { BinaryOp::Add };
            sum = Some(sum.map_or(term, |sum| self.binary(op, sum, term, before)));
        }
        if constant == 0 || starts_negative {
            return sum;
        }
        Some(self.binary(BinaryOp::Add, sum?, self.constant(bits, signed(constant)), before))
    }

    /// A recurrence as an induction phi with the same step, plus what their starts differ by.
    fn derive_from_induction(&mut self, expr: Expr, before: Inst) -> Option<Value> {
        let (id, _) = self.algebra.innermost_recurrence(expr)?;
        for index in 0..self.algebra.of_loop(id).inductions.len() {
            let phi = self.algebra.of_loop(id).inductions[index].phi;
            let induction = self.algebra.of(Value::Inst(phi))?;
            if self.algebra[induction].bits == self.algebra[expr].bits
                && let Some(gap) = self.algebra.difference(expr, induction)
                && self.algebra.is_invariant(gap, id)
                && let Some(phi) = self.take(phi, expr, before)
            {
                let gap = self.value(gap, before)?;
                return match self.algebra.base_and_offset(expr) {
                    Some(_) => self.offset_pointer(phi, gap, before),
                    None => Some(self.binary(BinaryOp::Add, phi, gap, before)),
                };
            }
        }
        None
    }

    /// A phi that counts the rounds of a loop.
    fn new_counter(&mut self, id: LoopId, bits: u32, before: Inst) -> Option<Value> {
        let Algebra { body, cfg, loops, dominators, .. } = *self.algebra;
        let header = loops[id].header;
        let is_code = |&inst: &Inst| !matches!(self.editor.inst(inst).op, Op::Phi | Op::Debug(_));
        let first = self.editor.insts(header).find(is_code)?;
        let end = self.editor.terminator(header)?;
        let has_same_edges = cfg.predecessors(header).iter().all(|&from| {
            self.editor
                .terminator(from)
                .is_some_and(|branch| self.editor.successors(branch).any(|to| to == header))
        });
        if !has_same_edges
            || body.pad(header).is_some()
            || !dominators.dominates(header, self.editor.block_of(before))
        {
            return None;
        }
        let round = self.algebra.round(id, bits);
        let phi = match self.expanded.get(&(round, first)) {
            Some(&phi) => phi.as_inst()?,
            None => {
                let zero = self.constant(bits, 0);
                let one = self.constant(bits, 1);
                let phi = self.insert_phi(header, self.editor.type_of(self.editor.cx, zero), &[]);
                let next = self.binary(BinaryOp::Add, Value::Inst(phi), one, end);
                let edge = |&from: &Block| {
                    [if loops.contains(id, from) { next } else { zero }, Value::Block(from)]
                };
                let operands: Vec<_> = cfg.predecessors(header).iter().flat_map(edge).collect();
                self.editor.set_operands(phi, &operands);
                self.expanded.insert((round, first), Value::Inst(phi));
                phi
            }
        };
        Some(self.through_exit_phis(phi, before))
    }

    /// Dividing by zero or by poison is undefined, and the original division may be guarded.
    fn safe_divisor(&mut self, divisor: Expr, before: Inst) -> Option<Value> {
        let bits = self.algebra[divisor].bits;
        if let Some(number) = self.algebra.unsigned_constant(divisor) {
            return Some(self.constant(bits, number.max(1).into()));
        }
        let value = self.value(divisor, before)?;
        let frozen = self.insert(Op::Freeze, self.editor.cx.int_type(bits), &[value], before);
        Some(self.extreme(Extreme::UMax, frozen, self.constant(bits, 1), before))
    }

    fn extreme(&mut self, which: Extreme, left: Value, right: Value, before: Inst) -> Value {
        let predicate = match which {
            Extreme::UMin => IntPredicate::Ult,
            Extreme::UMax => IntPredicate::Ugt,
            Extreme::SMin => IntPredicate::Slt,
            Extreme::SMax => IntPredicate::Sgt,
        };
        let (left, right) = if left.as_const().is_some() { (right, left) } else { (left, right) };
        let wins = self.insert(Op::ICmp(predicate), Type::I1, &[left, right], before);
        let ty = self.editor.type_of(self.editor.cx, left);
        self.insert(Op::Select, ty, &[wins, left, right], before)
    }

    /// `base` plus `bytes`; `None` where the module forbids byte offsets.
    fn offset_pointer(&mut self, base: Value, bytes: Value, before: Inst) -> Option<Value> {
        let cx = self.editor.cx;
        if cx[self.editor.target].build.logical_pointers {
            return None;
        }
        let ty = self.editor.pointer_to(Type::I8, cx.address_space(self.editor.type_of(cx, base))?);
        let base = self.editor.cast_pointer(Position::Before(before), base, ty);
        Some(self.insert(Op::Gep(Type::I8), ty, &[base, bytes], before))
    }

    fn binary(&mut self, op: BinaryOp, left: Value, right: Value, before: Inst) -> Value {
        let ty = self.editor.type_of(self.editor.cx, left);
        self.insert(Op::Binary(op), ty, &[left, right], before)
    }

    fn insert(&mut self, op: Op, ty: Type, operands: &[Value], before: Inst) -> Value {
        let data = InstData::new(op, ty).with_location(self.editor.inst(before).location);
        Value::Inst(self.editor.insert(Position::Before(before), data, operands))
    }

    pub(super) fn insert_phi(&mut self, block: Block, ty: Type, operands: &[Value]) -> Inst {
        self.editor.insert(Position::Start(block), InstData::new(Op::Phi, ty), operands)
    }
}
