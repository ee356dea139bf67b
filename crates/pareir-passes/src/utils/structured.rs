//! Reads calls to `llvm.structured.alloca` and `llvm.structured.gep`.

use pareir_ir::{
    AttrKind, CallData, Code, Const, ConstKind, Context, Inst, Intrinsic, Target, Type, TypeData,
    Value,
};

/// Whether `code` may call `intrinsic`. It looks at no instruction.
pub(crate) fn mentions(cx: &Context, code: &Code, intrinsic: Intrinsic) -> bool {
    code.global_slots().values().iter().any(|&facts| cx[facts].intrinsic() == Some(intrinsic))
}

fn call_to<'a>(cx: &'a Context, code: &Code, inst: Inst, to: Intrinsic) -> Option<&'a CallData> {
    let call = code.inst(inst).op.call()?;
    (code.intrinsic(cx, inst) == Some(to)).then(|| &cx[call])
}

/// The type that `inst` allocates, if it is a structured allocation.
pub(crate) fn allocated_type(cx: &Context, code: &Code, inst: Inst) -> Option<Type> {
    let call = call_to(cx, code, inst, Intrinsic::StructuredAlloca)?;
    call.signature.result.ty(cx, AttrKind::ElementType)
}

#[derive(Clone, Copy)]
pub(crate) struct StructuredGep<'a> {
    pub(crate) source: Type,
    pub(crate) base: Value,
    /// The vector with one word for each index, in the spelling that has it.
    pub(crate) flags: Option<Const>,
    pub(crate) indices: &'a [Value],
}

impl<'a> StructuredGep<'a> {
    pub(crate) fn of(cx: &Context, code: &'a Code, inst: Inst) -> Option<Self> {
        let call = call_to(cx, code, inst, Intrinsic::StructuredGep)?;
        let source = call.signature.params.first()?.ty(cx, AttrKind::ElementType)?;
        let (&base, rest) = code.arguments(cx, inst).split_first()?;
        let flags = rest.first().and_then(|first| first.as_const());
        let flags = flags.filter(|&flags| matches!(cx[cx[flags].ty], TypeData::Vector { .. }));
        Some(Self { source, base, flags, indices: &rest[flags.iter().len()..] })
    }

    /// Each index, with the type that it selects a member of.
    pub(crate) fn steps(self, cx: &Context) -> impl Iterator<Item = (Type, Value)> {
        self.indices.iter().scan(self.source, |ty, &index| {
            Some((std::mem::replace(ty, step_into(cx, *ty, index)), index))
        })
    }

    pub(crate) fn reached_type(self, cx: &Context) -> Type {
        self.indices.iter().fold(self.source, |ty, &index| step_into(cx, ty, index))
    }
}

fn step_into(cx: &Context, outer: Type, index: Value) -> Type {
    cx.indexed_type(outer, constant_index(cx, index)).expect("the verifier checks the indices")
}

/// The unsigned value of an index. One too large for the result is past the end of every type.
pub(crate) fn constant_index(cx: &Context, index: Value) -> Option<u64> {
    match cx[index.as_const()?].kind {
        ConstKind::Int(bits) => Some(bits.try_into().unwrap_or(u64::MAX)),
        ConstKind::WideInt(_) => Some(u64::MAX),
        _ => None,
    }
}

/// Whether `ty` is a vector whose elements lie closer together than in an array, as `i1` do.
pub(crate) fn is_bit_packed(cx: &Context, target: Target, ty: Type) -> bool {
    let TypeData::Vector { element, .. } = cx[ty] else { return false };
    target.layout_of(cx, element).is_some_and(|layout| layout.bits != layout.size * 8)
}
