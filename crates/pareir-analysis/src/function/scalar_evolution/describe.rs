//! Writes expressions for people to read.

use pareir_ir::Value;

use super::{Algebra, Expr, ExprData, ExprKind, Recurrence};
use crate::wrap_to_index;

impl Algebra<'_> {
    /// A recurrence is `{start,+,step}<header>`. `name` spells a value or a block.
    pub fn describe(&mut self, expr: Expr, name: &dyn Fn(Value) -> String) -> String {
        if let Some((id, Recurrence { start, step })) = self.innermost_recurrence(expr) {
            let start = self.describe(start, name);
            let step = self.describe(step, name);
            return format!("{{{start},+,{step}}}<{}>", name(Value::Block(self.loops[id].header)));
        }
        let ExprData { kind, bits, .. } = self[expr].clone();
        let signed = |value: u64| wrap_to_index(value.into(), bits);
        let parts: Vec<_> =
            kind.operands().iter().map(|&operand| self.describe(operand, name)).collect();
        match kind {
            ExprKind::Constant(value) => signed(value).to_string(),
            ExprKind::Value(value) => name(value),
            ExprKind::Round(_) => unreachable!("a round is a recurrence"),
            ExprKind::Sum(constant, terms) => {
                let mut all: Vec<_> = (terms.iter().zip(parts))
                    .map(|(&(_, coefficient), part)| match signed(coefficient) {
                        1 => (false, part),
                        -1 => (true, part),
                        factor => (factor < 0, format!("{} * {part}", factor.unsigned_abs())),
                    })
                    .collect();
                let constant = signed(constant);
                all.extend(
                    (constant != 0).then(|| (constant < 0, constant.unsigned_abs().to_string())),
                );
                all.sort_by_key(|&(is_negative, _)| is_negative);
                let (starts_negative, first) = &all[0];
                let mut text = format!("({}{first}", if *starts_negative { "-" } else { "" });
                for (is_negative, part) in &all[1..] {
                    text.extend([if *is_negative { " - " } else { " + " }, part]);
                }
                text + ")"
            }
            ExprKind::Product(_) => format!("({})", parts.join(" * ")),
            ExprKind::Cast(op, _) => format!("{}.i{bits}({})", op.keyword(), parts[0]),
            ExprKind::UDiv(..) => format!("udiv({})", parts.join(", ")),
            ExprKind::Extreme(which, ..) => format!("{}({})", which.keyword(), parts.join(", ")),
            ExprKind::PtrToInt(value) => format!("ptrtoint({})", name(value)),
            ExprKind::Address { base, offset } => match self.unsigned_constant(offset) {
                Some(0) => name(base),
                _ => format!("({} + {})", name(base), parts[0]),
            },
        }
    }
}
