//! Decides whether an instruction can stand for an expression.

use super::*;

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

    /// An instruction equals its expression only where it is not poison. These instructions must
    /// lose their flags for `inst` to be poison no more often than the values that `wanted` is made
    /// of. `None` if that would not be enough, or would change what it computes.
    pub fn flags_in_the_way(&self, inst: Inst, wanted: Expr) -> Option<Vec<Inst>> {
        let (mut pending, mut visited) = (vec![Value::Inst(inst)], Vec::new());
        while let Some(value) = pending.pop() {
            if self.any_node(wanted, &mut |kind| kind.value() == Some(value)) {
                continue;
            }
            let inst = match value {
                Value::Inst(inst) if visited.contains(&inst) => continue,
                Value::Inst(inst) => inst,
                Value::Block(_) => continue,
                Value::Const(it) if matches!(self.cx[it].kind, ConstKind::Int(_)) => continue,
                _ => return None,
            };
            let Evaluated { expr, relies_on_flags } = (*self.known.values.get(inst)?)?;
            let is_opaque = self.any_node(expr, &mut |kind| kind.value() == Some(value));
            // A call has attributes that make poison too.
            let is_call = self.body.inst(inst).op.call().is_some();
            if relies_on_flags || is_opaque || is_call || visited.len() == MOST_INSTRUCTIONS {
                return None;
            }
            visited.push(inst);
            pending.extend(self.body.operands(inst));
        }
        visited.retain(|&inst| !self.body.inst(inst).flags.is_empty());
        Some(visited)
    }
}
