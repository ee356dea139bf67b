//! Uses the values that a function already has.

use pareir_analysis::{Algebra, Expr, ExprKind};
use pareir_ir::{Block, Flags, Id, Inst, Op, Value};

use super::Expander;

impl Expander<'_, '_, '_> {
    /// An instruction that already computes `expr`.
    pub(super) fn reuse(&mut self, expr: Expr, before: Inst) -> Option<Value> {
        let is_leaf = match self.algebra.base_and_offset(expr) {
            Some((_, offset)) => self.algebra.unsigned_constant(offset) == Some(0),
            None => matches!(self.algebra[expr].kind, ExprKind::Value(_)),
        };
        if is_leaf {
            return None;
        }
        self.algebra.computed_by(expr).into_iter().find_map(|inst| self.take(inst, expr, before))
    }

    /// `inst` as a part of `wanted`, without the flags that could make it poison where that is not.
    pub(super) fn take(&mut self, inst: Inst, wanted: Expr, before: Inst) -> Option<Value> {
        if !self.is_available(inst, before) {
            return None;
        }
        let flagged = self.algebra.flags_in_the_way(inst, wanted)?;
        if flagged.iter().any(|&inst| self.editor.is_erased(inst)) {
            return None;
        }
        for inst in flagged {
            self.editor.update(inst, |data| data.flags = Flags::empty());
        }
        Some(self.through_exit_phis(inst, before))
    }

    /// A value that an expression names.
    pub(super) fn leaf(&mut self, value: Value, before: Inst) -> Option<Value> {
        match value {
            Value::Inst(inst) => {
                self.is_available(inst, before).then(|| self.through_exit_phis(inst, before))
            }
            Value::Const(constant) => (!self.editor.cx.may_trap(constant)).then_some(value),
            _ => Some(value),
        }
    }

    /// Whether an instruction of the original body has its result just before `before`.
    fn is_available(&self, inst: Inst, before: Inst) -> bool {
        let Algebra { body, cfg, dominators, .. } = *self.algebra;
        let home = body.block_of(inst);
        let block = self.editor.block_of(before);
        if self.editor.is_erased(inst) {
            false
        } else if body.inst(inst).op.is_terminator() {
            // The result of an `invoke` exists only on its normal edge.
            let normal = cfg.successors(home)[0];
            let mut entries = cfg
                .predecessors(normal)
                .iter()
                .filter(|&&from| !dominators.dominates(normal, from));
            entries.nth(1).is_none()
                && dominators.dominates(home, normal)
                && home != normal
                && dominators.dominates(normal, block)
        } else if home == block {
            let mut onward =
                std::iter::successors(Some(before), |&current| self.editor.next(current));
            onward.find(|next| next.index() < body.inst_count()).is_none_or(|next| inst < next)
        } else {
            dominators.dominates(home, block)
        }
    }

    /// Keeps loop-closed form: a value leaves each loop through a phi in the exit block. Where no
    /// single exit of that loop alone leads to `before`, the value is used as it is.
    pub(super) fn through_exit_phis(&mut self, mut inst: Inst, before: Inst) -> Value {
        let Algebra { cfg, dominators, loops, .. } = *self.algebra;
        let block = self.editor.block_of(before);
        while let home = self.editor.block_of(inst)
            && let Some(id) = loops.loop_of(home).filter(|&id| !loops.contains(id, block))
            && let Some(exit) = loops.exits(id, cfg).into_iter().find(|&exit| {
                let is_fed = |&from: &Block| {
                    loops.contains(id, from)
                        && dominators.dominates(home, from)
                        && self.editor.terminator(from) == Some(self.algebra.body.terminator(from))
                };
                dominators.dominates(exit, block) && cfg.predecessors(exit).iter().all(is_fed)
            })
        {
            let value = Value::Inst(inst);
            let editor = &*self.editor;
            let mut phis =
                editor.insts(exit).take_while(|&candidate| editor.inst(candidate).op == Op::Phi);
            let existing =
                phis.find(|&phi| editor.incoming(phi).all(|(incoming, _)| incoming == value));
            drop(phis);
            inst = existing.unwrap_or_else(|| {
                let edges = cfg.predecessors(exit).iter();
                let operands: Vec<_> =
                    edges.flat_map(|&from| [value, Value::Block(from)]).collect();
                self.insert_phi(exit, self.editor.inst(inst).ty, &operands)
            });
        }
        Value::Inst(inst)
    }
}
