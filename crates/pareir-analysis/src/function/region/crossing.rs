//! Rules about the values that cross the boundary of a region.

use pareir_ir::{
    Architecture, Body, CallingConvention, CastOp, Context, FloatKind, Op, Type, TypeData, Value,
};

use super::refusal::holds_block_address;
use super::{Refusal, RegionInterface, RegionTables};

impl RegionInterface {
    pub(super) fn check_crossing(
        &self,
        cx: &Context,
        body: &Body,
        tables: &RegionTables,
    ) -> Result<(), Refusal> {
        let exit_values = || self.exits.iter().flat_map(|exit| &exit.values);
        let outputs = || self.outputs.iter().map(|&inst| Value::Inst(inst));
        let merged = exit_values()
            .filter(|value| value.uniform().is_none())
            .flat_map(|value| &value.by_edge);
        let mut results = outputs().chain(merged.copied());
        let handed_over = exit_values().map(|value| value.by_edge[0]);
        let crossing = self.inputs.iter().copied().chain(outputs()).chain(handed_over);
        for value in crossing {
            body.target.can_pass(cx, tables.subtarget, body.type_of(cx, value))?;
        }
        let returns_through_x87 = cx[body.target].triple.architecture == Architecture::X86;
        if results.clone().any(|value| holds_block_address(cx, value)) {
            Err(Refusal::AddressTaken)
        } else if returns_through_x87 && results.any(|result| may_be_signalling(cx, body, result)) {
            Err(Refusal::QuietedNan)
        } else {
            Ok(())
        }
    }
}

/// Whether `value` may be a signalling NaN that has to stay one. Arithmetic may make a NaN quiet
/// anyway, and so may a return, but a copy must keep every bit.
fn may_be_signalling(cx: &Context, body: &Body, value: Value) -> bool {
    let is_computed = value.as_inst().is_some_and(|inst| match body.inst(inst).op {
        Op::Binary(_) => true,
        Op::Cast(cast) => cast != CastOp::BitCast,
        Op::Call(call) => {
            cx[call].signature.convention == CallingConvention::C
                && body.intrinsic(cx, inst).is_none()
        }
        _ => false,
    });
    !is_computed && holds_floats(cx, body.type_of(cx, value))
}

/// `ty` is a type that can be passed, so it has few parts and the recursion is shallow.
fn holds_floats(cx: &Context, ty: Type) -> bool {
    match cx[ty] {
        TypeData::Float(kind) => matches!(kind, FloatKind::Float | FloatKind::Double),
        TypeData::Array { element, .. } => holds_floats(cx, element),
        _ => cx
            .struct_fields(ty)
            .is_some_and(|(fields, _)| fields.iter().any(|&field| holds_floats(cx, field))),
    }
}
