//! Decides whether an instruction can stand for an expression.

use pareir_ir::{ConstKind, Id, Inst, Lists, Op, Value};

use super::{Algebra, Evaluated, Expr, ExprKind};
use crate::LoopId;

const MOST_INSTRUCTIONS: usize = 16;

impl Algebra<'_> {
    /// The first few instructions that have this expression.
    pub fn computed_by(&self, expr: Expr) -> Vec<Inst> {
        let all = self.instructions.get_or_init(|| {
            let pairs: Vec<_> = self.values().map(|(inst, expr)| (expr, inst)).collect();
            Lists::group(self.known.exprs.len(), &pairs)
        });
        let found = if expr.index() < all.key_count() { &all[expr] } else { &[] };
        found.iter().copied().take(MOST_INSTRUCTIONS).collect()
    }

    /// The instructions that must lose their flags for `inst` to be poison no more often than the
    /// values that `wanted` is made of: an instruction equals its expression only where it is not
    /// poison. `None` if dropping flags would not be enough, or would change what `inst` computes.
    pub fn flags_in_the_way(&self, inst: Inst, wanted: Expr) -> Option<Vec<Inst>> {
        let mut pending = vec![(Value::Inst(inst), None)];
        let mut visited = Vec::new();
        while let Some((value, repeated)) = pending.pop() {
            if self.depends_on(wanted, value, repeated) {
                continue;
            }
            let inst = match value {
                Value::Inst(inst) if visited.contains(&(inst, repeated)) => continue,
                Value::Inst(inst) => inst,
                Value::Block(_) => continue,
                Value::Const(constant) if matches!(self.cx[constant].kind, ConstKind::Int(_)) => {
                    continue;
                }
                _ => return None,
            };
            let Evaluated { expr, relies_on_flags } = (*self.known.values.get(inst)?)?;
            let is_opaque = self.any_node(expr, &mut |kind| kind.value() == Some(value));
            // A call has attributes that make poison too.
            let is_call = self.body.inst(inst).op.call().is_some();
            if relies_on_flags || is_opaque || is_call || visited.len() == MOST_INSTRUCTIONS {
                return None;
            }
            visited.push((inst, repeated));
            let block = self.body.block_of(inst);
            match self.loops.loop_of(block) {
                Some(id)
                    if self.loops[id].header == block && self.body.inst(inst).op == Op::Phi =>
                {
                    pending.extend(self.body.incoming(inst).map(|(value, from)| {
                        (value, if self.loops.contains(id, from) { Some(id) } else { repeated })
                    }));
                }
                _ => pending
                    .extend(self.body.operands(inst).iter().map(|&operand| (operand, repeated))),
            }
        }
        let mut flagged: Vec<_> = visited.into_iter().map(|(inst, _)| inst).collect();
        flagged.retain(|&inst| !self.body.inst(inst).flags.is_empty());
        Some(flagged)
    }

    /// The loop of which `expr` may be an induction's variable step times the round. In the first
    /// round the step has not been taken, so it may be poison though the induction is not.
    pub fn stepped_loop(&self, expr: Expr) -> Option<LoopId> {
        let ExprKind::Product(factors) = &self[expr].kind else { return None };
        factors.iter().find_map(|&factor| {
            let ExprKind::Round(id) = self[factor].kind else { return None };
            let mut is_step = |kind: &ExprKind| {
                let is_round = |&factor: &Expr| self[factor].kind == ExprKind::Round(id);
                matches!(kind, ExprKind::Product(factors) if factors.iter().any(is_round))
            };
            let inductions = self.of_loop(id).inductions.iter();
            let mut known = inductions.filter_map(|induction| self.known.values[induction.phi]);
            known.any(|evaluated| self.any_node(evaluated.expr, &mut is_step)).then_some(id)
        })
    }

    /// Whether what `expr` stands for is poison if `value` is. A step counts only for the loop that
    /// is known to have `repeated`.
    fn depends_on(&self, expr: Expr, value: Value, repeated: Option<LoopId>) -> bool {
        let kind = &self[expr].kind;
        kind.value() == Some(value)
            || self.stepped_loop(expr).is_none_or(|id| Some(id) == repeated)
                && kind
                    .operands()
                    .into_iter()
                    .any(|operand| self.depends_on(operand, value, repeated))
    }
}
