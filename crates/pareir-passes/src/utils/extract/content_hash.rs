//! A hash to name a function by. It takes in no interned id, no metadata and no local name.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use pareir_ir::{Body, Const, ConstKind, Context, Op, Type, TypeData, TypeLayout, Value};
use rustc_hash::FxHasher;

pub(super) fn of(cx: &Context, body: &Body) -> u64 {
    let state = &mut FxHasher::default();
    body.params().iter().for_each(|param| hash_type(cx, param.ty, state));
    for inst in body.all_insts() {
        let data = body.inst(inst);
        (data.op.keyword(), data.flags).hash(state);
        hash_type(cx, data.ty, state);
        match data.op {
            Op::ICmp(predicate) => predicate.hash(state),
            Op::FCmp(predicate) => predicate.hash(state),
            Op::ExtractValue(path) | Op::InsertValue(path) => cx[path].hash(state),
            Op::Load(access) | Op::Store(access) => access.align.hash(state),
            Op::Gep(source) => {
                body.target.layout_of(cx, source).map(TypeLayout::store_size).hash(state);
            }
            _ => {}
        }
        for &operand in body.operands(inst) {
            match operand {
                Value::Const(constant) => hash_constant(cx, body, constant, state),
                Value::Metadata(_) => {}
                local => local.hash(state),
            }
        }
    }
    state.finish()
}

fn hash_type(cx: &Context, ty: Type, state: &mut FxHasher) {
    match &cx[cx.scalar_type(ty)] {
        scalar @ (TypeData::Int(_) | TypeData::Float(_)) => scalar.hash(state),
        other => discriminant(other).hash(state),
    }
}

fn hash_constant(cx: &Context, body: &Body, constant: Const, state: &mut FxHasher) {
    cx.walk_constant(constant, &mut |part| {
        hash_type(cx, part.ty, state);
        match &part.kind {
            ConstKind::Int(bits) | ConstKind::Float(bits) => bits.hash(state),
            ConstKind::Slot(slot) => {
                cx[body.global_slots()[*slot]].name.map(|name| &cx[name]).hash(state);
            }
            other => discriminant(other).hash(state),
        }
    });
}
