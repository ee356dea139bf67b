//! The instructions that only describe the code around them, and never move to a new function.

use pareir_ir::{Body, Code, Context, Inst, Intrinsic, Op};

use super::intrinsics::intrinsic_name;

pub fn is_lifetime_marker(cx: &Context, code: &Code, inst: Inst) -> bool {
    matches!(code.inst(inst).op, Op::Call(_))
        && matches!(
            code.intrinsic(cx, inst),
            Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd)
        )
}

pub fn declares_scope(cx: &Context, body: &Body, inst: Inst) -> bool {
    matches!(body.inst(inst).op, Op::Call(_))
        && intrinsic_name(cx, body, inst) == Some(b"experimental.noalias.scope.decl")
}

/// Whether `inst` is a debug record, a lifetime marker or the declaration of an alias scope.
#[inline]
pub fn stays_with_caller(cx: &Context, body: &Body, inst: Inst) -> bool {
    match body.inst(inst).op {
        Op::Call(_) => {
            body.intrinsic(cx, inst).is_some()
                && (is_lifetime_marker(cx, body, inst) || declares_scope(cx, body, inst))
        }
        op => op.is_debug(),
    }
}
