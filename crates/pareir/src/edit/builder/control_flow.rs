//! Branches, returns, and the instructions that handle exceptions.

use pareir_ir::{self as ir, Op};

use super::{Builder, Operands, made};
use crate::edit::Attempt;
use crate::view::Type;
use crate::{BlockRef, Operand};

impl<'f> Builder<'_, 'f> {
    /// Returns `value`.
    pub fn ret(&mut self, value: impl Into<Operand<'f>>) {
        self.terminate(Op::Ret, |builder| {
            let cx = builder.cx();
            let value = builder.value(value)?;
            let result = builder.edits.original.signature(cx).function_type(cx).result;
            Ok([builder.fit(value, result)])
        });
    }

    /// Returns from a function that has no result.
    pub fn ret_void(&mut self) {
        self.terminate(Op::Ret, |_| Ok([]));
    }

    /// Goes to `target`.
    pub fn br(&mut self, target: impl Into<BlockRef<'f>>) {
        self.terminate(Op::Br, |builder| Ok([builder.label(target)?]));
    }

    /// Goes to `then` if `condition` is true.
    pub fn cond_br(
        &mut self,
        condition: impl Into<Operand<'f>>,
        then: impl Into<BlockRef<'f>>,
        otherwise: impl Into<BlockRef<'f>>,
    ) {
        self.terminate(Op::Br, |builder| {
            Ok([builder.value(condition)?, builder.label(then)?, builder.label(otherwise)?])
        });
    }

    /// Goes to the case whose constant is `value`.
    pub fn switch(
        &mut self,
        value: impl Into<Operand<'f>>,
        default: impl Into<BlockRef<'f>>,
        cases: &[(Operand<'_>, BlockRef<'_>)],
    ) {
        self.terminate(Op::Switch, |builder| {
            let mut operands = vec![builder.value(value)?, builder.label(default)?];
            for &(constant, target) in cases {
                operands.extend([builder.value(constant)?, builder.label(target)?]);
            }
            Ok(operands)
        });
    }

    /// Goes to the one of `targets` that is at `address`.
    pub fn indirect_br(&mut self, address: impl Into<Operand<'f>>, targets: &[BlockRef<'_>]) {
        self.terminate(Op::IndirectBr, |builder| {
            Ok([builder.value(address)?].into_iter().chain(builder.labels(targets)?))
        });
    }

    /// Promises that this place is never reached.
    pub fn unreachable(&mut self) {
        self.terminate(Op::Unreachable, |_| Ok([]));
    }

    /// Starts a block that an `invoke` unwinds to. A clause of an array type is a `filter`, and any
    /// other a `catch`. The function needs a [personality](crate::view::Symbol::personality).
    pub fn landing_pad(
        &mut self,
        ty: Type<'_>,
        is_cleanup: bool,
        clauses: &[Operand<'_>],
    ) -> Operand<'f> {
        self.build("landingpad", |builder| {
            made(Op::LandingPad { cleanup: is_cleanup }, builder.ty(ty)?, builder.values(clauses)?)
        })
    }

    /// Goes on unwinding with what a `landingpad` gave.
    pub fn resume(&mut self, exception: impl Into<Operand<'f>>) {
        self.terminate(Op::Resume, |builder| Ok([builder.value(exception)?]));
    }

    /// Tries each of `handlers`, and then unwinds to `unwind` or else to the caller.
    pub fn catch_switch(
        &mut self,
        parent: Option<Operand<'f>>,
        handlers: &[BlockRef<'_>],
        unwind: Option<BlockRef<'f>>,
    ) -> Operand<'f> {
        let op = Op::CatchSwitch { unwinds_to_caller: unwind.is_none() };
        self.build("catchswitch", |builder| {
            let blocks =
                builder.labels(handlers)?.into_iter().chain(builder.labels(unwind.as_slice())?);
            made(op, ir::Type::TOKEN, [builder.parent(parent)?].into_iter().chain(blocks))
        })
    }

    /// Starts a handler of the `catchswitch` that gave `switch`.
    pub fn catch_pad(
        &mut self,
        switch: impl Into<Operand<'f>>,
        arguments: &[Operand<'_>],
    ) -> Operand<'f> {
        self.pad(Op::CatchPad, Some(switch.into()), arguments)
    }

    /// Starts a cleanup, inside the pad `parent` if there is one.
    pub fn cleanup_pad(
        &mut self,
        parent: Option<Operand<'f>>,
        arguments: &[Operand<'_>],
    ) -> Operand<'f> {
        self.pad(Op::CleanupPad, parent, arguments)
    }

    /// Ends the handler `pad`, and goes to `target`.
    pub fn catch_ret(&mut self, pad: impl Into<Operand<'f>>, target: impl Into<BlockRef<'f>>) {
        self.terminate(Op::CatchRet, |builder| Ok([builder.value(pad)?, builder.label(target)?]));
    }

    /// Ends the cleanup `pad`, and unwinds to `unwind` or else to the caller.
    pub fn cleanup_ret(&mut self, pad: impl Into<Operand<'f>>, unwind: Option<BlockRef<'f>>) {
        self.terminate(Op::CleanupRet, |builder| {
            Ok([builder.value(pad)?].into_iter().chain(builder.labels(unwind.as_slice())?))
        });
    }

    fn terminate<List: IntoIterator<Item = ir::Value>>(
        &mut self,
        op: Op,
        operands: impl FnOnce(&mut Self) -> Attempt<List>,
    ) {
        self.build(op.keyword(), |builder| made(op, ir::Type::VOID, operands(builder)?));
    }

    fn pad(
        &mut self,
        op: Op,
        parent: Option<Operand<'_>>,
        arguments: &[Operand<'_>],
    ) -> Operand<'f> {
        self.build(op.keyword(), |builder| {
            let operands = [builder.parent(parent)?].into_iter().chain(builder.values(arguments)?);
            made(op, ir::Type::TOKEN, operands)
        })
    }

    fn parent(&mut self, pad: Option<Operand<'_>>) -> Attempt<ir::Value> {
        let none = ir::Value::Const(self.cx().zero(ir::Type::TOKEN));
        pad.map_or(Ok(none), |pad| self.edits.id_of(pad))
    }

    pub(super) fn labels(&mut self, blocks: &[BlockRef<'_>]) -> Attempt<Operands> {
        blocks.iter().map(|&block| self.label(block)).collect()
    }
}
