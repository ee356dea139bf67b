//! What can be passed to another function.

use pareir_ir::*;

use super::intrinsics::{self, intrinsic_name};

/// Whether a value of this type can be a parameter, and a member of a result.
pub fn can_be_passed(cx: &Context, ty: Type) -> bool {
    /// A struct can hold another twice, and so have exponentially many fields.
    const MAX_PARTS: u32 = 256;
    fn is_plain(cx: &Context, ty: Type, parts: &mut u32) -> bool {
        *parts += 1;
        *parts <= MAX_PARTS
            && match cx[ty] {
                TypeData::Int(_) | TypeData::Float(_) | TypeData::Pointer { .. } => true,
                TypeData::Vector { scalable, .. } => !scalable,
                TypeData::Array { element, .. } => is_plain(cx, element, parts),
                _ => cx
                    .struct_fields(ty)
                    .is_some_and(|(all, _)| all.iter().all(|&it| is_plain(cx, it, parts))),
            }
    }
    is_plain(cx, ty, &mut 0)
}

/// Whether this operand, if it is a constant, may be replaced by a parameter.
pub fn can_be_parameter(cx: &Context, body: &Body, at: Use) -> bool {
    let (operands, index) = (body.operands(at.user), at.index as usize);
    let value = operands[index];
    if !can_be_passed(cx, body.type_of(cx, value)) {
        return false;
    }
    let Some(constant) = value.as_const() else { return true };
    !cx.may_trap(constant)
        && match body.inst(at.user).op {
            Op::Switch => index == 0,
            Op::ShuffleVector => index < 2,
            Op::Alloca(_) | Op::LandingPad { .. } => false,
            Op::Gep(source) if index >= 2 => {
                let reached = operands[2..index].iter().try_fold(source, |ty, step| {
                    cx.indexed_type(ty, step.as_const().and_then(|step| cx.field_index(step)))
                });
                reached.is_some_and(|ty| cx.struct_fields(ty).is_none())
            }
            Op::Call(call) | Op::Invoke(call) => match intrinsic_name(cx, body, at.user) {
                Some(name) => intrinsics::takes_any_value(name, index),
                None if index == 0 => can_be_indirect(cx, body, at.user, &cx[call].signature),
                None => index <= cx[call].signature.params.len(),
            },
            _ => true,
        }
}

/// String attributes of a callee that a back end acts on at each call.
const CALLEE_STRINGS: &[&str] = &["aarch64_", "dontcall-", "no_callee_saved_registers"];

/// Whether the call would be valid, and be made in the same way, if its callee were unknown.
fn can_be_indirect(cx: &Context, body: &Body, inst: Inst, call: &SignatureData) -> bool {
    use AttrKind::*;
    if call.function.has_any(cx, &[Builtin, Speculatable]) {
        return false;
    }
    let Some(declared) = body.callee(cx, inst).and_then(|callee| callee.signature()) else {
        return true;
    };
    let is_stated = |declared: AttrSet, stated: AttrSet| {
        cx[declared].iter().all(|attribute| match attribute.kind() {
            Some(ZeroExt | SignExt | InReg | ByVal | ByRef | SRet | Nest | AlignStack)
            | Some(NoExt | SwiftSelf | SwiftAsync) => cx[stated].contains(attribute),
            Some(Align) if declared.has(cx, ByVal) => cx[stated].contains(attribute),
            _ => true,
        })
    };
    let needs_the_callee = |attribute: &Attribute| match *attribute {
        Attribute::Known(kind, _) => kind == NoCfCheck,
        Attribute::String(key, _) => {
            CALLEE_STRINGS.iter().any(|stem| cx[key].starts_with(stem.as_bytes()))
        }
        Attribute::Unknown(..) => true,
    };
    let declared = &cx[declared];
    declared.ty == call.ty
        && !cx[declared.function].iter().any(needs_the_callee)
        && is_stated(declared.result, call.result)
        && declared.params.iter().zip(&call.params).all(|(&a, &b)| is_stated(a, b))
}
