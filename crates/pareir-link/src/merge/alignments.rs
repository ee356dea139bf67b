//! Spells out the alignments that a body leaves to its data layout, before it gets another layout.

use pareir_ir::{Body, Context, Id, Op};

pub(super) fn make_explicit(cx: &Context, body: &mut Body) {
    let target = body.target;
    let of_abi = |ty| target.layout_of(cx, ty).map(|layout| layout.align);
    for inst in body.all_insts() {
        let mut op = body.inst(inst).op;
        let (stated, implied) = match &mut op {
            Op::Load(access) => (&mut access.align, of_abi(body.inst(inst).ty)),
            Op::Store(access) => {
                (&mut access.align, of_abi(body.type_of(cx, body.operands(inst)[0])))
            }
            Op::Alloca(local) => (&mut local.align, target.preferred_align(cx, local.ty)),
            _ => continue,
        };
        if stated.is_none() {
            *stated = implied;
            body.parts_mut().insts[inst.index()].op = op;
        }
    }
}
