//! The arguments of the intrinsics that passes look into.

use super::operation::{Class, Operation, lanes};
use super::{Check, Verifier};
use crate::{AttrKind, CallData, ConstKind, FactsData, Intrinsic, Op, SignatureData, Type, Value};

#[derive(Clone, Copy)]
enum Argument {
    Any(Class),
    Exactly(Type),
    Immediate(Type),
}

const POINTER: Argument = Argument::Any(Class::Pointer);
const LENGTH: Argument = Argument::Any(Class::Int);
const BYTE: Argument = Argument::Exactly(Type::I8);
const VOLATILE: Argument = Argument::Immediate(Type::I1);
const ELEMENT_SIZE: Argument = Argument::Immediate(Type::I32);
/// An argument until LLVM 7. Later versions still read it.
const ALIGNMENT: Argument = Argument::Immediate(Type::I32);

/// Each list of arguments that an intrinsic without a result can take, the present one first.
fn forms(intrinsic: Intrinsic) -> &'static [&'static [Argument]] {
    use Intrinsic::*;
    match intrinsic {
        Assume => &[&[Argument::Exactly(Type::I1)]],
        LifetimeStart | LifetimeEnd => &[&[POINTER], &[Argument::Immediate(Type::I64), POINTER]],
        Memcpy | Memmove => &[
            &[POINTER, POINTER, LENGTH, VOLATILE],
            &[POINTER, POINTER, LENGTH, ALIGNMENT, VOLATILE],
        ],
        Memset => {
            &[&[POINTER, BYTE, LENGTH, VOLATILE], &[POINTER, BYTE, LENGTH, ALIGNMENT, VOLATILE]]
        }
        MemcpyInline => &[&[POINTER, POINTER, LENGTH, VOLATILE]],
        MemsetInline => &[&[POINTER, BYTE, LENGTH, VOLATILE]],
        MemcpyAtomic | MemmoveAtomic => &[&[POINTER, POINTER, LENGTH, ELEMENT_SIZE]],
        MemsetAtomic => &[&[POINTER, BYTE, LENGTH, ELEMENT_SIZE]],
        StructuredAlloca | StructuredGep | Other => &[],
    }
}

/// A call whose operands are known to match its own function type.
struct IntrinsicCall<'a> {
    operation: &'a Operation<'a>,
    signature: &'a SignatureData,
    callee: &'a FactsData,
}

impl Verifier<'_> {
    pub(super) fn check_intrinsic(
        &self,
        operation: &Operation,
        call: &CallData,
        callee: &FactsData,
        intrinsic: Intrinsic,
    ) -> Check {
        use Intrinsic::*;
        let call = IntrinsicCall { operation, signature: &call.signature, callee };
        if intrinsic != Other && !matches!(operation.op, Op::Call(_)) {
            return Err(
                call.fault(format_args!("cannot be used with `{}`", operation.op.keyword()))
            );
        }
        // A call to one of these may leave out the variadic type that its declaration has.
        match intrinsic {
            StructuredAlloca => return call.check_structured_alloca(),
            StructuredGep => return call.check_structured_gep(),
            _ => call.check_declaration()?,
        }
        call.check_form(forms(intrinsic))?;
        match intrinsic {
            MemcpyAtomic | MemmoveAtomic => call.check_element_size(2),
            MemsetAtomic => call.check_element_size(1),
            LifetimeStart | LifetimeEnd if call.argument_count() == 1 => {
                let is_slot = self.is_stack_slot(operation.operands[1])
                    || operation.constant(1) == Some(&ConstKind::Poison);
                ensure!(is_slot, "{}", call.fault("must be given an `alloca` or `poison`"));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn is_stack_slot(&self, pointer: Value) -> bool {
        pointer.as_inst().is_some_and(|inst| match self.body.inst(inst).op {
            Op::Alloca(_) => true,
            // The definition may come later in the text, and so be unchecked.
            _ if self.body.operands(inst).is_empty() => false,
            _ => self.body.intrinsic(self.cx, inst) == Some(Intrinsic::StructuredAlloca),
        })
    }
}

impl IntrinsicCall<'_> {
    #[cold]
    fn fault(&self, predicate: impl std::fmt::Display) -> String {
        let name = self.callee.name.map_or(&[][..], |name| &self.operation.cx[name]);
        format!("`{}` {predicate}", name.escape_ascii())
    }

    fn argument_count(&self) -> usize {
        self.signature.params.len()
    }

    fn check_declaration(&self) -> Check {
        let operation = self.operation;
        let cx = self.operation.cx;
        if self.signature.ty != self.callee.value_type {
            let declared = operation.name(self.callee.value_type);
            let called = operation.name(self.signature.ty);
            return Err(self.fault(format_args!("is declared as {declared}, not {called}")));
        }
        let declared = self.callee.signature().map_or(&[][..], |signature| &cx[signature].params);
        for (number, attributes) in (1..=self.argument_count()).zip(declared) {
            if attributes.has(cx, AttrKind::ImmArg) {
                self.check_immediate(number)?;
            }
        }
        Ok(())
    }

    /// Arguments are numbered from one, which is also their position among the operands.
    fn check_immediate(&self, number: usize) -> Check {
        if self.operation.is_immediate(number) {
            return Ok(());
        }
        Err(self.fault(format_args!("needs a constant number as argument {number}")))
    }

    fn check_form(&self, forms: &[&[Argument]]) -> Check {
        let operation = self.operation;
        let count = self.argument_count();
        let Some(usual) = forms.first() else { return Ok(()) };
        let form = forms.iter().find(|form| form.len() == count).ok_or_else(|| {
            let plural = if usual.len() == 1 { "" } else { "s" };
            self.fault(format_args!("takes {} argument{plural}, not {count}", usual.len()))
        })?;
        (1..).zip(*form).try_for_each(|(number, &wanted)| self.check_argument(number, wanted))?;
        ensure!(operation.ty == Type::VOID, "{}", self.fault("has no result"));
        Ok(())
    }

    fn check_argument(&self, number: usize, wanted: Argument) -> Check {
        let operation = self.operation;
        // The parameter's type comes first, since any value can be passed as metadata.
        let parameter = self.signature.function_type(operation.cx).params.get(number - 1);
        let found = *parameter.unwrap_or(&operation.types[number]);
        let fits = match wanted {
            Argument::Any(class) => class.contains(operation.cx, found),
            Argument::Exactly(ty) | Argument::Immediate(ty) => ty == found,
        };
        if !fits {
            let found = operation.name(found);
            return Err(self.fault(format_args!("cannot take {found} as argument {number}")));
        }
        match wanted {
            Argument::Immediate(_) => self.check_immediate(number),
            _ => Ok(()),
        }
    }

    /// The first `pointers` arguments must be aligned to the size of an element.
    fn check_element_size(&self, pointers: usize) -> Check {
        let cx = self.operation.cx;
        let Some(&ConstKind::Int(size)) = self.operation.constant(4) else { return Ok(()) };
        ensure!(size.is_power_of_two(), "{}", self.fault("needs a power of two as element size"));
        for (number, attributes) in (1..).zip(&self.signature.params[..pointers]) {
            if attributes.int(cx, AttrKind::Align).is_none_or(|align| u128::from(align) < size) {
                return Err(self.fault(format_args!("needs `align {size}` on argument {number}")));
            }
        }
        Ok(())
    }

    fn check_structured_alloca(&self) -> Check {
        let operation = self.operation;
        ensure!(self.argument_count() == 0, "{}", self.fault("takes no arguments"));
        let allocated = self.signature.result.ty(operation.cx, AttrKind::ElementType);
        let allocated = allocated.ok_or_else(|| self.fault("needs `elementtype` on its result"))?;
        operation.expect_sized(allocated)?;
        operation.expect_class("result", operation.ty, Class::Pointer)
    }

    fn check_structured_gep(&self) -> Check {
        let operation = self.operation;
        let cx = self.operation.cx;
        let count = self.argument_count();
        let outer = self.signature.params.first().and_then(|set| set.ty(cx, AttrKind::ElementType));
        let mut reached = outer.ok_or_else(|| self.fault("needs `elementtype` on argument 1"))?;
        self.check_argument(1, POINTER)?;
        let mut first_index = 2;
        if let Some((words, _)) = (count > 1).then(|| lanes(cx, operation.types[2])).flatten() {
            first_index = 3;
            self.check_argument(2, Argument::Any(Class::Ints))?;
            self.check_immediate(2)?;
            let is_one_each = words as usize == (count - 2).max(1);
            ensure!(is_one_each, "{}", self.fault("needs one flags word for each index"));
        }
        for number in first_index..=count {
            self.check_argument(number, Argument::Any(Class::Int))?;
            reached = operation.step_into(reached, operation.operands[number])?;
        }
        operation.yields(operation.types[1])
    }
}
