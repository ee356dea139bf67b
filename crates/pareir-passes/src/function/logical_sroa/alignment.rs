//! An access may claim an alignment that its member owed to its place in the old allocation.

use pareir_ir::{Align, AttrKind, AttrSet, Context, Editor, Inst, Op, Target, Type, Value};
use rustc_hash::FxHashMap;

use super::demand::{access_at, is_join};
use crate::utils::structured::StructuredGep;

pub(super) fn natural(cx: &Context, target: Target, ty: Type) -> Align {
    target.layout_of(cx, ty).map_or(Align::ONE, |layout| layout.align)
}

/// The most that a member keeps of the alignment of its `outer` aggregate.
pub(super) fn inside(cx: &Context, outer: Type, align: Align) -> Align {
    match cx.struct_fields(outer) {
        Some((_, true)) => Align::ONE,
        _ => align,
    }
}

/// Lowers the claims of all accesses that may reach these new allocations to what is still true.
pub(super) fn limit_claims(editor: &mut Editor, allocations: Vec<(Inst, Type)>) {
    let cx = editor.cx;
    let target = editor.target;
    let mut pending: Vec<_> =
        allocations.into_iter().map(|(inst, ty)| (inst, natural(cx, target, ty))).collect();
    let mut least = FxHashMap::<Inst, Align>::default();
    let mut uses = Vec::new();
    while let Some((pointer, align)) = pending.pop() {
        if least.get(&pointer).is_some_and(|&known| known <= align) {
            continue;
        }
        least.insert(pointer, align);
        uses.extend(editor.uses(Value::Inst(pointer)));
        for at in uses.drain(..) {
            if let Some((access, ty)) = access_at(cx, editor, at) {
                if access.align.unwrap_or_else(|| natural(cx, target, ty)) > align {
                    editor.update(at.user, |data| set_align(&mut data.op, align));
                }
            } else if let Some(gep) = StructuredGep::of(cx, editor, at.user) {
                let kept = gep.steps(cx).fold(align, |align, (outer, _)| inside(cx, outer, align));
                pending.push((at.user, kept.min(natural(cx, target, gep.reached_type(cx)))));
                drop_claims_of_call(editor, at.user);
            } else if is_join(editor.inst(at.user).op) {
                pending.push((at.user, align));
            }
        }
    }
}

fn set_align(op: &mut Op, align: Align) {
    if let Op::Load(access)
    | Op::Store(access)
    | Op::AtomicRmw(_, access)
    | Op::CmpXchg { access, .. } = op
    {
        access.align = Some(align);
    }
}

/// Attributes such as `align` and `dereferenceable` spoke of the old allocation.
fn drop_claims_of_call(editor: &mut Editor, gep: Inst) {
    let cx = editor.cx;
    let mut call = cx[editor.inst(gep).op.call().expect("a structured GEP is a call")].clone();
    let base = &mut call.signature.params[0];
    *base = base.filtered(cx, |attribute| attribute.kind() == Some(AttrKind::ElementType));
    call.signature.result = AttrSet::EMPTY;
    editor.update(gep, |data| data.op = Op::Call(cx.intern(&call)));
}
