//! Spells out the alignments that a body leaves to its data layout, before it gets another layout.

use pareir_ir::{Body, Context, Id, Op};

pub(super) fn make_explicit(cx: &Context, body: &mut Body) {
    for inst in body.all_insts() {
        let mut op = body.inst(inst).op;
        let (access, ty) = match &mut op {
            Op::Load(access) => (access, body.inst(inst).ty),
            Op::Store(access) => (access, body.type_of(cx, body.operands(inst)[0])),
            _ => continue,
        };
        if access.align.is_none() {
            access.align = body.target.layout_of(cx, ty).map(|layout| layout.align);
            body.parts_mut().insts[inst.index()].op = op;
        }
    }
}
