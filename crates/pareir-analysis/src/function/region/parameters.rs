//! Which constants can give way to a parameter.
//!
//! The back end relies on a constant in many ways: it folds it, picks an instruction by it, or
//! expands in line what would otherwise be a library call. So only the operands listed here may
//! vary, and only where the processor has an instruction for any value of them.

use pareir_ir::{
    AttrKind, AttrSet, BinaryOp, Body, CastOp, Context, Inst, Intrinsic, Op, SignatureData,
    StringRole, Subtarget, Type, TypeData, Use,
};

use super::intrinsics::intrinsic_name;
use crate::function::library_calls::{
    fixed_length, is_known_to_back_end, is_memory_intrinsic, is_short_copy,
};

/// Says which operands of one body may become parameters.
#[derive(Clone, Copy)]
pub struct ParameterRules<'a> {
    cx: &'a Context,
    body: &'a Body,
    subtarget: Subtarget,
    allows_indirect_calls: bool,
}

impl<'a> ParameterRules<'a> {
    pub fn new(cx: &'a Context, body: &'a Body) -> Self {
        let attributes = body.signature(cx).function;
        Self {
            cx,
            body,
            subtarget: body.target.subtarget(cx, attributes),
            allows_indirect_calls: body.target.allows_indirect_calls(cx, attributes),
        }
    }

    /// Whether a value of this type can be a parameter, and a member of a result.
    pub fn can_pass(self, ty: Type) -> bool {
        self.body.target.can_pass(self.cx, self.subtarget, ty).is_ok()
    }

    /// Whether this operand may be replaced by a parameter. Its instruction must not be
    /// [fragile](crate::FragileCode).
    pub fn can_be_parameter(self, at: Use) -> bool {
        let cx = self.cx;
        let value = self.body.operands(at.user)[at.index as usize];
        let ty = self.body.type_of(cx, value);
        if !self.can_pass(ty) {
            return false;
        }
        let Some(constant) = value.as_const() else { return true };
        let is_scalar =
            matches!(cx[ty], TypeData::Int(_) | TypeData::Float(_) | TypeData::Pointer { .. });
        is_scalar && !cx.may_trap(constant) && self.takes_any_value(at, ty)
    }

    fn takes_any_value(self, at: Use, ty: Type) -> bool {
        use CastOp::{BitCast, IntToPtr, PtrToAddr, PtrToInt, SExt, Trunc, ZExt};
        let index = at.index as usize;
        match self.body.inst(at.user).op {
            Op::Ret | Op::Br | Op::Phi | Op::Select | Op::Freeze | Op::ICmp(_) => true,
            Op::Load(_) | Op::Store(_) => true,
            Op::Cast(Trunc | ZExt | SExt | PtrToInt | PtrToAddr | IntToPtr | BitCast) => true,
            Op::Switch | Op::CmpXchg { .. } | Op::AtomicRmw(..) => index == 0,
            Op::InsertElement | Op::InsertValue(_) => index == 1,
            Op::Binary(op) => self.has_instruction(op, ty),
            Op::FNeg | Op::FCmp(_) => self.has_float_instructions(ty),
            Op::Gep(source) => self.gep_takes_any_value(at, source),
            Op::Call(call) | Op::Invoke(call) => {
                let signature = &self.cx[call].signature;
                match intrinsic_name(self.cx, self.body, at.user) {
                    Some(name) => self.intrinsic_takes_any_value(at, name, ty),
                    None if index == 0 => self.can_be_indirect(at.user, signature),
                    None => index <= signature.params.len(),
                }
            }
            _ => false,
        }
    }

    fn has_instruction(self, op: BinaryOp, ty: Type) -> bool {
        use BinaryOp::*;
        let bits = self.cx.int_bits(ty).unwrap_or(u32::MAX);
        match op {
            Add | Sub | And | Or | Xor => true,
            Shl | LShr | AShr => bits <= self.subtarget.widest_shift,
            Mul => bits <= self.subtarget.widest_multiply,
            UDiv | SDiv | URem | SRem => bits <= self.subtarget.widest_divide,
            FAdd | FSub | FMul | FDiv => self.has_float_instructions(ty),
            FRem => false,
        }
    }

    /// Without float instructions, `x * 2.0`
    /// calls the routine that adds and `x * y` the one that multiplies.
    fn has_float_instructions(self, ty: Type) -> bool {
        matches!(self.cx[ty], TypeData::Float(kind) if self.subtarget.has_registers_for(kind))
    }

    fn gep_takes_any_value(self, at: Use, source: Type) -> bool {
        let cx = self.cx;
        let index = at.index as usize;
        if index == 0 {
            return true;
        }
        // An index is multiplied by the size of an element.
        let index_bits = cx[self.body.target].layout.pointer(0).index_bits;
        let can_scale = index_bits <= self.subtarget.widest_multiply;
        if index == 1 {
            return can_scale;
        }
        let earlier_indices = &self.body.operands(at.user)[2..index];
        let indexed = earlier_indices.iter().try_fold(source, |ty, earlier| {
            cx.indexed_type(ty, earlier.as_const().and_then(|number| cx.field_index(number)))
        });
        can_scale && indexed.is_some_and(|ty| matches!(cx[ty], TypeData::Array { .. }))
    }

    /// `name` is the intrinsic's name without `llvm.`.
    fn intrinsic_takes_any_value(self, at: Use, name: &[u8], ty: Type) -> bool {
        if !(1..=3).contains(&at.index) {
            return false;
        }
        let intrinsic = self.body.intrinsic(self.cx, at.user);
        if is_memory_intrinsic(intrinsic) {
            return self.copy_takes_any_value(at, intrinsic == Some(Intrinsic::Memset));
        }
        let has_stem = |stems: &[&str]| stems.iter().any(|stem| name.starts_with(stem.as_bytes()));
        if has_stem(&["umin.", "umax.", "smin.", "smax.", "uadd.", "usub.", "sadd.", "ssub."]) {
            true
        } else if has_stem(&["fshl.", "fshr."]) {
            self.has_instruction(BinaryOp::Shl, ty)
        } else if has_stem(&["umul.with.", "smul.with."]) {
            // A multiplication that needs a library call is fragile, and never gets here.
            true
        } else {
            has_stem(&["fmuladd."]) && self.has_float_instructions(ty)
        }
    }

    /// The length of a copy never varies: with a constant one, the back end may need no `memcpy`.
    fn copy_takes_any_value(self, at: Use, is_fill: bool) -> bool {
        let has_fixed_length = fixed_length(self.cx, self.body, at.user).is_some();
        let is_short =
            self.subtarget.has_unaligned_access && is_short_copy(self.cx, self.body, at.user);
        match at.index {
            1 => true,
            // Some systems fill with zero through `bzero`.
            2 if is_fill => is_short,
            // The back end stores a constant's bytes, up to another limit than for a copy.
            2 => is_short || !has_fixed_length,
            _ => false,
        }
    }

    /// Whether the call would be valid, and be made in the same way, if its callee were unknown.
    fn can_be_indirect(self, inst: Inst, call: &SignatureData) -> bool {
        let cx = self.cx;
        let Some(callee) = self.body.callee(cx, inst) else { return false };
        let Some(declared) = callee.signature().map(|signature| &cx[signature]) else {
            return false;
        };
        let is_builtin = call.function.has_any(cx, &[AttrKind::Builtin, AttrKind::Speculatable])
            || callee.name.is_some_and(|name| is_known_to_back_end(&cx[name]));
        let mut parameters = declared.params.iter().zip(&call.params);
        self.allows_indirect_calls
            && self.body.target.can_call_by_address(cx, callee)
            && !is_builtin
            && !call.function.string_roles(cx).has(StringRole::Unknown)
            && declared.ty == call.ty
            && states_passing(cx, declared.result, call.result)
            && parameters.all(|(&declared, &stated)| states_passing(cx, declared, stated))
    }
}

/// Whether a call has `stated` all that the callee has `declared` about how a value is passed.
fn states_passing(cx: &Context, declared: AttrSet, stated: AttrSet) -> bool {
    use AttrKind::*;
    cx[declared].iter().all(|attribute| match attribute.kind() {
        Some(ZeroExt | SignExt | InReg | ByVal | ByRef | SRet | Nest | AlignStack)
        | Some(NoExt | SwiftSelf | SwiftAsync) => cx[stated].contains(attribute),
        Some(Align) if declared.has(cx, ByVal) => cx[stated].contains(attribute),
        _ => true,
    })
}
