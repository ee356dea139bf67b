//! Calls of all three kinds.

use std::borrow::Cow;
use std::fmt;

use pareir_ir::{self as ir, Op};

use super::{Attributes, Block, Instruction, Symbol, Type, Value, Values};

/// A `call`, an `invoke` or a `callbr`. It displays as its instruction.
#[derive(Clone, Copy)]
pub struct Call<'f> {
    instruction: Instruction<'f>,
    data: &'f ir::CallData,
}

impl<'f> Instruction<'f> {
    /// The call that this is. One of a debug intrinsic does not count.
    #[inline]
    pub fn call(self) -> Option<Call<'f>> {
        Some(Call { instruction: self, data: &self.function.cx()[self.data().op.call()?] })
    }
}

impl<'f> Call<'f> {
    /// For its result, its block and its source location.
    pub fn instruction(self) -> Instruction<'f> {
        self.instruction
    }

    /// What is called: a symbol, a computed pointer, or inline assembly.
    pub fn target(self) -> Value<'f> {
        self.instruction.operand(0)
    }

    /// The symbol that a direct call names, which can be an [alias](Symbol::resolved).
    pub fn callee(self) -> Option<Symbol<'f>> {
        self.target().constant()?.symbol()
    }

    /// Whether it goes through a pointer, and so is neither direct nor inline assembly.
    pub fn is_indirect(self) -> bool {
        let cx = self.instruction.function.cx();
        let is_assembly = |constant: ir::Const| cx.is_inline_asm(constant);
        self.callee().is_none() && !self.target().id.as_const().is_some_and(is_assembly)
    }

    /// In order.
    pub fn arguments(self) -> Values<'f> {
        self.instruction.operands_in(1..1 + self.data.signature.params.len())
    }

    /// The tag and the operands of each operand bundle.
    pub fn bundles(self) -> impl Iterator<Item = (Cow<'f, str>, Values<'f>)> {
        let mut end = 1 + self.data.signature.params.len();
        self.data.bundles.iter().map(move |bundle| {
            let start = end;
            end += bundle.len as usize;
            (
                self.instruction.function.cx().text(bundle.tag),
                self.instruction.operands_in(start..end),
            )
        })
    }

    /// The type that it takes the callee to have.
    pub fn function_type(self) -> Type<'f> {
        Type::new(self.instruction.function.module, self.data.signature.ty)
    }

    /// By LLVM's number: 0 is C's, and 8 is `fastcc`.
    pub fn calling_convention(self) -> u32 {
        self.data.signature.convention.0.into()
    }

    /// Whether it is marked `tail` or `musttail`.
    pub fn is_tail(self) -> bool {
        matches!(self.data.tail, Some(ir::TailKind::Tail | ir::TailKind::MustTail))
    }

    /// Whether it is marked `musttail`, so that nothing may come between it and the `ret`.
    pub fn is_must_tail(self) -> bool {
        self.data.tail == Some(ir::TailKind::MustTail)
    }

    /// Those written at the call. The callee has [its own](Symbol::attributes).
    pub fn attributes(self) -> Attributes<'f> {
        Attributes::new(self.instruction.function.module, Some(self.data.signature.function))
    }

    /// Those of the result.
    pub fn result_attributes(self) -> Attributes<'f> {
        Attributes::new(self.instruction.function.module, Some(self.data.signature.result))
    }

    /// Those of one argument. There are none past the last.
    pub fn argument_attributes(self, position: usize) -> Attributes<'f> {
        let set = self.data.signature.params.get(position).copied();
        Attributes::new(self.instruction.function.module, set)
    }

    /// Where an `invoke` or a `callbr` goes on after an ordinary return.
    pub fn normal_block(self) -> Option<Block<'f>> {
        self.instruction.operands().nth(self.data.input_count())?.block()
    }

    /// Where an `invoke` goes on after an exception.
    pub fn unwind_block(self) -> Option<Block<'f>> {
        let is_invoke = matches!(self.instruction.data().op, Op::Invoke(_));
        self.instruction.operands().next_back().filter(|_| is_invoke)?.block()
    }
}

impl fmt::Display for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.instruction, f)
    }
}

impl fmt::Debug for Call<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
