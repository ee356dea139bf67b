//! Turns structured allocations and GEPs into plain ones, laid out by the module's data layout.
//!
//! ```llvm
//! %s = call elementtype([9 x i8]) ptr @llvm.structured.alloca.p0()
//! %e = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype([9 x i8]) %s, i32 %i)
//! ; becomes
//! %s = alloca [9 x i8]
//! %0 = zext i32 %i to i64
//! %e = getelementptr [9 x i8], ptr %s, i64 0, i64 %0
//! ```

mod leftovers;

use pareir_analysis::Analyses;
use pareir_ir::{
    Align, Allocation, AttrKind, Body, BuildSettings, CastOp, Context, Editor, Inst, InstData,
    Intrinsic, ModuleEditor, Op, Position, Target, TargetData, Type, Value,
};

use crate::framework::Build;
use crate::utils::structured::{
    StructuredGep, allocated_type, constant_index, is_bit_packed, mentions,
};
use crate::{FunctionPass, Outcome, PassInfo, Remark, Report};

pub(crate) const INFO: PassInfo = PassInfo {
    name: "lower-structured",
    aliases: &[],
    description: "Turn structured allocations and GEPs into plain ones",
    options: &[],
    build: Build::Function(|_| Box::new(LowerStructured)),
};

const INTRINSICS: [Intrinsic; 2] = [Intrinsic::StructuredAlloca, Intrinsic::StructuredGep];

struct LowerStructured;

impl FunctionPass for LowerStructured {
    fn is_required(&self) -> bool {
        true
    }

    fn module_step(&self) -> Option<fn(&Context, &mut ModuleEditor)> {
        Some(leftovers::remove_leftovers)
    }

    fn run(&self, cx: &Context, body: &Body, _: &dyn Analyses) -> Outcome {
        let mut report = Report::default();
        if !INTRINSICS.iter().any(|&intrinsic| mentions(cx, body, intrinsic)) {
            return Outcome { body: None, report };
        }
        let mut editor = Editor::new(cx, body);
        for inst in body.all_insts() {
            if let Some(ty) = allocated_type(cx, body, inst) {
                lower_allocation(&mut editor, inst, ty);
                report.count("allocas", 1);
            } else if let Some(gep) = StructuredGep::of(cx, body, inst) {
                if gep.steps(cx).any(|(outer, _)| is_bit_packed(cx, body.target, outer)) {
                    report.remarks.push(not_lowered(body.inst(inst)));
                } else {
                    lower_gep(&mut editor, inst, gep);
                    report.count("geps", 1);
                }
            }
        }
        let mut body = editor.finish();
        if let Some(body) = &mut body {
            body.set_target(with_plain_pointers(cx, body.target));
        }
        Outcome { body, report }
    }
}

fn not_lowered(gep: &InstData) -> Remark {
    let reason = "the elements of the vector have no addresses of their own";
    Remark { passed: false, name: "NotLowered", reason, location: gep.location }
}

fn with_plain_pointers(cx: &Context, target: Target) -> Target {
    let build = BuildSettings { logical_pointers: false, ..cx[target].build };
    cx.intern(&TargetData { build, ..cx[target].clone() })
}

fn lower_allocation(editor: &mut Editor, inst: Inst, ty: Type) {
    let cx = editor.cx;
    let call = editor.inst(inst).op.call().expect("a structured allocation is a call");
    let stated = cx[call].signature.result.int(cx, AttrKind::Align).and_then(Align::new);
    let natural = || editor.target.layout_of(cx, ty).map(|layout| layout.align);
    let align = stated.and_then(|_| stated.max(natural()));
    let op = Op::Alloca(Allocation { ty, align, in_alloca: false, swift_error: false });
    replace(editor, inst, op, ty, &[]);
}

/// The GEP gets no flags: nothing says that its base is inside an object.
fn lower_gep(editor: &mut Editor, inst: Inst, gep: StructuredGep) {
    let cx = editor.cx;
    let at = Position::Before(inst);
    let InstData { ty, location, .. } = *editor.inst(inst);
    let space = cx.address_space(ty).expect("a structured GEP yields a pointer");
    let offset_bits = cx[editor.target].layout.pointer(space).index_bits;
    let offset_type = cx.int_type(offset_bits);
    let base = editor.cast_pointer(at, gep.base, editor.pointer_to(gep.source, space));
    let mut operands = vec![base, Value::Const(cx.zero(offset_type))];
    for (outer, index) in gep.steps(cx) {
        let ty = if cx.struct_fields(outer).is_some() { Type::I32 } else { offset_type };
        operands.push(match constant_index(cx, index) {
            Some(value) => Value::Const(cx.int(ty, value.into())),
            // A plain GEP would extend the sign.
            None if cx.int_bits(editor.type_of(cx, index)) < Some(offset_bits) => {
                let extend = InstData::new(Op::Cast(CastOp::ZExt), ty).with_location(location);
                Value::Inst(editor.insert(at, extend, &[index]))
            }
            None => index,
        });
    }
    replace(editor, inst, Op::Gep(gep.source), gep.reached_type(cx), &operands);
}

/// Makes the call `inst` an `op` that yields the address of a `pointee`.
fn replace(editor: &mut Editor, inst: Inst, op: Op, pointee: Type, operands: &[Value]) {
    let cx = editor.cx;
    let old = *editor.inst(inst);
    let space = cx.address_space(old.ty).expect("the call yields a pointer");
    let ty = editor.pointer_to(pointee, space);
    let mut new = InstData::new(op, ty).with_location(old.location);
    if let Op::Alloca(_) = op {
        let links =
            cx[old.attachments].iter().filter(|attachment| &cx[attachment.kind] == b"DIAssignID");
        new.attachments = cx.intern(links.copied().collect::<Vec<_>>().as_slice());
    }
    if ty == old.ty {
        editor.update(inst, |data| *data = new.with_name(old.name));
        editor.set_operands(inst, operands);
    } else {
        // With typed pointers, the users still expect the type of the call.
        let address = editor.insert(Position::Before(inst), new, operands);
        let cast = InstData::new(Op::Cast(CastOp::BitCast), old.ty);
        editor.update(inst, |data| *data = cast.with_name(old.name));
        editor.set_operands(inst, &[Value::Inst(address)]);
    }
}
