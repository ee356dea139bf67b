//! Calls, and debug operations, which some dialects write as calls.

use super::operation::Operation;
use super::{Check, Verifier};
use crate::{
    CallData, CastOp, ConstData, ConstKind, DebugKind, DebugOp, FunctionType, Id, Inst, MdSlot, Op,
    TailKind, Type, Use, Value,
};

impl Verifier<'_> {
    pub(super) fn check_call(&self, inst: Inst, operation: &Operation, call: &CallData) -> Check {
        let inputs = call.input_count();
        match (operation.op, operation.operands.len().checked_sub(inputs)) {
            (Op::Call(_), Some(0)) => {}
            (Op::Invoke(_), Some(2)) | (Op::CallBr(_), Some(1..)) => {
                operation.check_destinations_from(inputs)?;
                ensure!(call.tail.is_none(), "{}", operation.fault("cannot be a tail call"));
            }
            _ => return Err(operation.wrong_operand_count()),
        }
        let function = self.cx.function_type(call.signature.ty);
        let function = function.ok_or_else(|| operation.fault("needs a function type"))?;
        operation.check_arguments(function, call.signature.params.len())?;
        operation.yields(function.result)?;

        let is_asm = matches!(operation.constant(0), Some(ConstKind::InlineAsm(_)));
        let callee = self.body.callee(self.cx, inst);
        if let Some((callee, intrinsic)) =
            callee.and_then(|facts| Some((facts, facts.intrinsic()?)))
        {
            self.check_intrinsic(operation, call, callee, intrinsic)?;
        } else {
            operation.check_ordinary_function(function)?;
            if !is_asm {
                let is_callbr = matches!(operation.op, Op::CallBr(_));
                ensure!(!is_callbr, "`callbr` can call only inline assembly and intrinsics");
                operation.expect_pointer_to("callee", operation.types[0], call.signature.ty)?;
            }
        }
        if call.tail == Some(TailKind::MustTail) {
            ensure!(!is_asm, "inline assembly cannot be a `musttail` call");
            self.check_return_follows(inst)?;
        }
        Ok(())
    }

    fn check_return_follows(&self, call: Inst) -> Check {
        let body = self.body;
        let mut rest = (call.index() + 1..body.inst_count())
            .map(Inst::from_index)
            .filter(|&inst| !body.inst(inst).op.is_debug_record())
            .peekable();
        let casts_result = |&inst: &Inst| {
            body.inst(inst).op == Op::Cast(CastOp::BitCast)
                && body.operands(inst) == [Value::Inst(call)]
        };
        let result = rest.next_if(casts_result).unwrap_or(call);
        let ret = rest.next().filter(|&inst| body.inst(inst).op == Op::Ret);
        let ret = ret.ok_or("`ret` must follow a `musttail` call, or a `bitcast` of its result")?;
        let returns_result = body.operands(ret).iter().all(|&returned| match returned {
            Value::Const(constant) => {
                matches!(self.cx[constant].kind, ConstKind::Undef | ConstKind::Poison)
            }
            _ => returned == Value::Inst(result),
        });
        ensure!(returns_result, "the result of a `musttail` call must be returned");
        Ok(())
    }

    /// Whether the use only mentions its value, as debug information does.
    pub(super) fn is_wrapped_as_metadata(&self, at: Use) -> bool {
        let op = self.body.inst(at.user).op;
        let parameter = || {
            let function = self.cx.function_type(self.cx[op.call()?].signature.ty)?;
            function.params.get(at.index.checked_sub(1)? as usize).copied()
        };
        op.is_debug() || parameter() == Some(Type::METADATA)
    }

    /// Intrinsics and inline assembly can be called, but have no address.
    #[inline]
    pub(super) fn check_address_can_be_taken(&self, at: Use, operand: &ConstData) -> Check {
        let call = self.body.inst(at.user).op.call();
        let what = match operand.kind {
            _ if call.is_some() && at.index == 0 => return Ok(()),
            ConstKind::InlineAsm(_) => "inline assembly",
            ConstKind::Slot(slot) if self.cx[self.body.globals[slot]].intrinsic().is_some() => {
                "an intrinsic"
            }
            _ => return Ok(()),
        };
        let is_bundled =
            call.is_some_and(|call| at.index as usize > self.cx[call].signature.params.len());
        ensure!(is_bundled || self.is_wrapped_as_metadata(at), "{what} can only be called");
        Ok(())
    }
}

impl Operation<'_> {
    fn check_arguments(&self, function: &FunctionType, count: usize) -> Check {
        let wanted = function.params.len();
        ensure!(
            count == wanted || (function.variadic && count > wanted),
            "the function takes {}{wanted} argument{}, not {count}",
            if function.variadic { "at least " } else { "" },
            if wanted == 1 { "" } else { "s" }
        );
        for (number, (&param, &argument)) in (1..).zip(function.params.iter().zip(&self.types[1..]))
        {
            ensure!(
                argument == param || param == Type::METADATA,
                "argument {number} must be {}, not {}",
                self.name(param),
                self.name(argument)
            );
        }
        Ok(())
    }

    fn check_ordinary_function(&self, function: &FunctionType) -> Check {
        for &ty in function.params.iter().chain([&function.result]) {
            let is_special = ty == Type::METADATA || ty == Type::TOKEN;
            ensure!(!is_special, "only an intrinsic can take or return {}", self.name(ty));
        }
        Ok(())
    }

    pub(super) fn check_debug(&self, debug: DebugOp, location: Option<MdSlot>) -> Check {
        let (metadata, values): (&[(usize, &str)], _) = match debug.kind {
            DebugKind::Label => (&[(0, "label")], 0),
            DebugKind::Assign => {
                (&[(0, "variable"), (1, "expression"), (2, "id"), (4, "address expression")], 1)
            }
            _ => (&[(0, "variable"), (1, "expression")], 1),
        };
        let found = self.operands.len().checked_sub(debug.kind.first_value());
        if !found.is_some_and(|found| found == values || (debug.arg_list && values > 0)) {
            return Err(self.wrong_operand_count());
        }
        for &(index, role) in metadata {
            self.expect(role, self.types[index], Type::METADATA)?;
        }
        let is_located = location.is_some() || debug.call.is_some();
        ensure!(is_located, "a debug record needs a location");
        self.yields(Type::VOID)
    }
}
