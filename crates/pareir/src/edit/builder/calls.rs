//! Calls of functions, of pointers and of inline assembly.

use pareir_ir::{
    self as ir, AttrSet, Bundle, CallData, ConstKind, FunctionType, InlineAsm, Op, SignatureData,
};

use super::{Builder, Made, made};
use crate::edit::Attempt;
use crate::view::Type;
use crate::{BlockRef, Operand};

impl<'f> Builder<'_, 'f> {
    /// Marks all further calls as made inside `pad`, a `catchpad` or a `cleanuppad`. On Windows and
    /// wasm, LLVM removes a call in a handler that does not say so.
    pub fn in_funclet(&mut self, pad: impl Into<Operand<'f>>) -> &mut Self {
        self.funclet = Some(pad.into());
        self
    }

    /// Calls the function whose address is `callee`, by its calling convention and with the
    /// attributes of its parameters.
    pub fn call(
        &mut self,
        callee: impl Into<Operand<'f>>,
        arguments: &[Operand<'_>],
    ) -> Operand<'f> {
        self.build("call", |builder| {
            let (callee, signature) = builder.known_callee(callee.into())?;
            builder.make_call(Op::Call, callee, signature, arguments, &[])
        })
    }

    /// Calls a function of the type `ty` through `pointer`, by C's convention.
    pub fn call_indirect(
        &mut self,
        ty: Type<'_>,
        pointer: impl Into<Operand<'f>>,
        arguments: &[Operand<'_>],
    ) -> Operand<'f> {
        self.build("call", |builder| {
            let signature = builder.plain_signature(ty)?;
            let callee = builder.address(pointer, signature.ty)?;
            builder.make_call(Op::Call, callee, signature, arguments, &[])
        })
    }

    /// Like [`Self::call`], but goes on at `normal`, or at `unwind` after an exception.
    pub fn invoke(
        &mut self,
        callee: impl Into<Operand<'f>>,
        arguments: &[Operand<'_>],
        normal: impl Into<BlockRef<'f>>,
        unwind: impl Into<BlockRef<'f>>,
    ) -> Operand<'f> {
        self.build("invoke", |builder| {
            let (callee, signature) = builder.known_callee(callee.into())?;
            let editor = builder.edits.editor();
            let facts = editor.symbol(editor.cx, callee).map(|slot| editor.global_slots()[slot]);
            if facts.is_some_and(|facts| editor.cx[facts].intrinsic().is_some()) {
                return Err("an intrinsic needs a `call`".into());
            }
            let targets = [normal.into(), unwind.into()];
            builder.make_call(Op::Invoke, callee, signature, arguments, &targets)
        })
    }

    /// Runs inline assembly that has side effects, as a function of the type `ty`. With `targets`
    /// it is a `callbr`, which falls through to the first, and has a `!i` for each of the others.
    /// Indirect constraints, which have a `*`, are a mistake.
    pub fn assembly(
        &mut self,
        ty: Type<'_>,
        text: &str,
        constraints: &str,
        arguments: &[Operand<'_>],
        targets: &[BlockRef<'_>],
    ) -> Operand<'f> {
        let op = if targets.is_empty() { Op::Call } else { Op::CallBr };
        self.build("asm", |builder| {
            let cx = builder.cx();
            let signature = builder.plain_signature(ty)?;
            check_constraints(cx, constraints, signature.function_type(cx), targets.len())?;
            let assembly = InlineAsm {
                text: cx.name(text),
                constraints: cx.name(constraints),
                side_effects: true,
                align_stack: false,
                intel_dialect: false,
                unwinds: false,
            };
            let pointer = builder.edits.editor().pointer_to(signature.ty, 0);
            let callee = cx.constant(pointer, ConstKind::InlineAsm(Box::new(assembly)));
            builder.make_call(op, ir::Value::Const(callee), signature, arguments, targets)
        })
    }

    fn known_callee(&mut self, callee: Operand<'_>) -> Attempt<(ir::Value, SignatureData)> {
        let cx = self.cx();
        let callee = self.edits.id_of(callee)?;
        let editor = self.edits.editor();
        let facts = editor.symbol(cx, callee).map(|slot| &cx[editor.global_slots()[slot]]);
        let signature = facts.and_then(|facts| facts.signature());
        let signature = signature.ok_or("the callee is no function; use `call_indirect`")?;
        Ok((callee, SignatureData { function: AttrSet::EMPTY, ..cx[signature].clone() }))
    }

    fn plain_signature(&self, ty: Type<'_>) -> Attempt<SignatureData> {
        let function = self.cx().function_type(self.ty(ty)?);
        let function = function.ok_or_else(|| format!("`{ty}` is not the type of a function"))?;
        Ok(SignatureData::plain(self.cx(), function.clone()))
    }

    fn make_call(
        &mut self,
        op: fn(ir::Call) -> Op,
        callee: ir::Value,
        mut signature: SignatureData,
        arguments: &[Operand<'_>],
        targets: &[BlockRef<'_>],
    ) -> Attempt<Made> {
        let cx = self.cx();
        let function = signature.function_type(cx);
        if function.params.contains(&ir::Type::METADATA) {
            return Err("the callee takes metadata".into());
        }
        let mut operands = self.values(arguments)?;
        for (argument, &ty) in operands.iter_mut().zip(&function.params) {
            *argument = self.fit(*argument, ty);
        }
        signature.params.resize(arguments.len(), AttrSet::EMPTY);

        let mut call = CallData::new(signature);
        if let Some(pad) = self.funclet {
            let pad = self.edits.id_of(pad)?;
            let made_by = pad.as_inst().map(|inst| self.edits.editor().inst(inst).op);
            if !matches!(made_by, Some(Op::CatchPad | Op::CleanupPad)) {
                return Err("the funclet is no `catchpad` or `cleanuppad`".into());
            }
            call.bundles = [Bundle { tag: cx.name("funclet"), len: 1 }].into();
            operands.push(pad);
        }
        let operands = [callee].into_iter().chain(operands).chain(self.labels(targets)?);
        made(op(cx.intern(&call)), function.result, operands)
    }
}

/// LLVM wants outputs, inputs, labels and clobbers in that order, and as many as the call has.
fn check_constraints(
    cx: &ir::Context,
    constraints: &str,
    function: &FunctionType,
    target_count: usize,
) -> Attempt {
    let outputs = match cx.struct_fields(function.result) {
        Some((fields, _)) if fields.len() > 1 => fields.len(),
        Some(_) => return Err("a single output cannot be a struct".into()),
        None => usize::from(function.result != ir::Type::VOID),
    };
    let expected =
        [('=', outputs), (' ', function.params.len()), ('!', target_count.saturating_sub(1))];
    let expected = expected.into_iter().flat_map(|(mark, count)| std::iter::repeat_n(mark, count));

    let mark_of = |constraint: &str| {
        let mark = constraint.chars().next().filter(|first| "=!~".contains(*first));
        let code = constraint[mark.map_or(0, char::len_utf8)..].trim_start_matches('&');
        let is_register = code.starts_with('{') && code.find('}') == Some(code.len() - 1);
        let is_class = !code.is_empty() && code.chars().all(|letter| letter.is_ascii_alphabetic());
        let is_tie = mark.is_none() && code.parse().is_ok_and(|output: usize| output < outputs);
        let is_valid = is_register || (mark != Some('~') && (is_class || is_tie));
        let may_be_early = mark == Some('=') || !constraint.contains('&');
        (is_valid && may_be_early).then_some(mark.unwrap_or(' '))
    };
    let found = constraints.split(',').filter(|_| !constraints.is_empty());
    let found: Option<String> = found.map(mark_of).collect();
    let fits = found.is_some_and(|found| found.trim_end_matches('~').chars().eq(expected));
    if fits && !function.variadic {
        return Ok(());
    }
    Err(format!("the constraints `{constraints}` do not suit the call"))
}
