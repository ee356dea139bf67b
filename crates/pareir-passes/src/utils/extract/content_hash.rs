//! A hash to name a function by. It takes in no interned id, no metadata and no local name.

use std::hash::{Hash, Hasher};
use std::mem::discriminant;

use pareir_ir::digest::{InstParts, Operation, Policy};
use pareir_ir::{Body, Const, ConstKind, Context, Op, Type, TypeData, TypeLayout, Use, Value};
use rustc_hash::FxHasher;

pub(super) fn of(cx: &Context, body: &Body) -> u64 {
    let mut hasher = NameHasher { cx, body, state: FxHasher::default() };
    for param in body.params() {
        hash_type(cx, param.ty, &mut hasher.state);
    }
    for inst in body.all_insts() {
        body.walk(inst, &mut hasher);
    }
    hasher.state.finish()
}

/// The policy of names. Whatever it takes in shows in the output's symbols, so it lists the few
/// fields of an operation that it keeps, and a new field renames nothing. Equal hashes therefore
/// do not prove equal code.
struct NameHasher<'a> {
    cx: &'a Context,
    body: &'a Body,
    state: FxHasher,
}

impl Policy for NameHasher<'_> {
    type Key = ();

    #[inline]
    fn instruction(&mut self, InstParts { operation, annotations, .. }: InstParts<'_>) {
        let Self { cx, body, ref mut state } = *self;
        let Operation { op, ty } = operation;
        (op.keyword(), annotations.flags).hash(state);
        hash_type(cx, ty, state);
        match op {
            Op::ICmp(predicate) => predicate.hash(state),
            Op::FCmp(predicate) => predicate.hash(state),
            Op::ExtractValue(path) | Op::InsertValue(path) => cx[path].hash(state),
            Op::Load(access) | Op::Store(access) => access.align.hash(state),
            Op::Gep(source) => {
                body.target.layout_of(cx, source).map(TypeLayout::store_size).hash(state);
            }
            _ => {}
        }
    }

    #[inline]
    fn operand(&mut self, (): &mut (), _: Use, operand: Value) {
        let Self { cx, body, ref mut state } = *self;
        match operand {
            Value::Const(constant) => hash_constant(cx, body, constant, state),
            Value::Metadata(_) => {}
            Value::Inst(_) | Value::Param(_) | Value::Block(_) => operand.hash(state),
        }
    }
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
            ConstKind::Numbers(numbers) => numbers.hash(state),
            ConstKind::Slot(slot) => {
                cx[body.global_slots()[*slot]].name.map(|name| &cx[name]).hash(state);
            }
            other => discriminant(other).hash(state),
        }
    });
}
