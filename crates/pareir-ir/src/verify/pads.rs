//! Exception handling.

use super::operation::{Class, Operation};
use super::{Check, Verifier};
use crate::{Block, ConstKind, Inst, InstData, Op, Type, TypeData, Value};

impl Verifier<'_> {
    /// Checks that operand `index` of `terminator` leads to a pad exactly if that edge unwinds.
    pub(super) fn check_arrival(&self, terminator: Inst, index: usize, block: Block) -> Check {
        let body = self.body;
        let op = body.inst(terminator).op;
        let is_last = index + 1 == body.operands(terminator).len();
        let Some(pads) = &self.pads else {
            return if matches!(op, Op::Invoke(_)) { self.check_personality(op) } else { Ok(()) };
        };
        let pad = pads[block];
        let found = pad.map(|pad| body.inst(pad).op);
        let is_funclet = matches!(found, Some(Op::CleanupPad | Op::CatchSwitch { .. }));
        let (is_right, wanted) = match op {
            Op::Invoke(_) if is_last => (
                is_funclet || matches!(found, Some(Op::LandingPad { .. })),
                "`landingpad`, `cleanuppad` or `catchswitch`",
            ),
            Op::CatchSwitch { unwinds_to_caller } if unwinds_to_caller || !is_last => {
                let parent = pad.and_then(|pad| body.operands(pad).first());
                let is_ours = parent == Some(&Value::Inst(terminator));
                (found == Some(Op::CatchPad) && is_ours, "a `catchpad` within it")
            }
            Op::CatchSwitch { .. } | Op::CleanupRet => {
                (is_funclet, "`cleanuppad` or `catchswitch`")
            }
            _ => {
                let Some(found) = found else { return Ok(()) };
                let name = self.name(Value::Block(block));
                let pad = found.keyword();
                return Err(format!("{name} starts with `{pad}`, so only unwinding may enter it"));
            }
        };
        ensure!(
            is_right,
            "`{}` unwinds to {}, which must start with {wanted}",
            op.keyword(),
            self.name(Value::Block(block))
        );
        Ok(())
    }

    pub(super) fn check_landing_pad(
        &mut self,
        pad: Inst,
        operation: &Operation,
        cleanup: bool,
    ) -> Check {
        self.check_pad_position(pad)?;
        ensure!(cleanup || !operation.types.is_empty(), "`landingpad` needs a clause or `cleanup`");
        for (index, &ty) in operation.types.iter().enumerate() {
            let clause = operation.constant(index);
            let clause = clause.ok_or("the clauses of `landingpad` must be constants")?;
            if matches!(self.cx[ty], TypeData::Array { .. }) {
                let is_list = !matches!(clause, ConstKind::Undef | ConstKind::Poison);
                ensure!(is_list, "a `filter` clause must list its elements");
            } else {
                operation.expect_class("`catch` clause", ty, Class::Pointer)?;
            }
        }
        operation.yields_a_value()?;
        self.check_exception_type(operation, operation.ty)
    }

    pub(super) fn check_resume(&mut self, operation: &Operation) -> Check {
        self.check_personality(operation.op)?;
        let [exception] = operation.types()?;
        operation.check_destinations_from(1)?;
        operation.yields(Type::VOID)?;
        self.check_exception_type(operation, exception)
    }

    fn check_exception_type(&mut self, operation: &Operation, ty: Type) -> Check {
        let first = *self.exception_type.get_or_insert(ty);
        ensure!(
            ty == first,
            "a function's exceptions must have one type, but this is {} and an earlier one is {}",
            operation.name(ty),
            operation.name(first)
        );
        Ok(())
    }

    pub(super) fn check_funclet_pad(&self, pad: Inst, operation: &Operation) -> Check {
        self.check_pad_position(pad)?;
        let &parent = operation.operands.first().ok_or_else(|| operation.wrong_operand_count())?;
        let parent_op = self.op_of(parent);
        if operation.op == Op::CatchPad {
            let is_in_switch = matches!(parent_op, Some(Op::CatchSwitch { .. }));
            ensure!(is_in_switch, "`catchpad` must be within a `catchswitch`");
        } else if !matches!(parent_op, Some(Op::CatchPad | Op::CleanupPad))
            && operation.constant(0) != Some(&ConstKind::None)
        {
            return Err(operation.fault("must be within `none`, a `catchpad` or a `cleanuppad`"));
        }
        if let Op::CatchSwitch { unwinds_to_caller } = operation.op {
            let others = if unwinds_to_caller { 1 } else { 2 };
            ensure!(operation.operands.len() > others, "`catchswitch` needs a handler");
            operation.check_destinations_from(1)?;
        }
        operation.yields(Type::TOKEN)
    }

    pub(super) fn check_funclet_return(&self, operation: &Operation) -> Check {
        let (pad, wanted) = match (operation.op, operation.operands) {
            (Op::CatchRet, &[pad, _]) => (pad, Op::CatchPad),
            (Op::CleanupRet, &[pad] | &[pad, _]) => (pad, Op::CleanupPad),
            _ => return Err(operation.wrong_operand_count()),
        };
        if self.op_of(pad) != Some(wanted) {
            return Err(operation.fault(format_args!("must come from a `{}`", wanted.keyword())));
        }
        operation.check_destinations_from(1)?;
        operation.yields(Type::VOID)
    }

    fn check_pad_position(&self, pad: Inst) -> Check {
        let &InstData { op, block, .. } = self.body.inst(pad);
        self.check_personality(op)?;
        ensure!(block != self.body.entry(), "`{}` cannot be in the entry block", op.keyword());
        let is_first = self.pads.as_ref().is_some_and(|pads| pads[block] == Some(pad));
        ensure!(is_first, "`{}` must come first in its block, after any phis", op.keyword());
        Ok(())
    }

    fn check_personality(&self, op: Op) -> Check {
        ensure!(self.pads.is_some(), "a function with `{}` needs a personality", op.keyword());
        Ok(())
    }

    fn op_of(&self, value: Value) -> Option<Op> {
        Some(self.body.inst(value.as_inst()?).op)
    }
}
