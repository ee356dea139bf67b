//! Puts constant offsets beside their users, where the back end folds them into one instruction.
//! Repeated code is then contiguous, and no offset is an input or an output of it.
//!
//! ```llvm
//! %field = getelementptr i8, ptr %p, i64 8
//! call void @f()                                 call void @f()
//!                                           =>   %field = getelementptr i8, ptr %p, i64 8
//! store i32 0, ptr %field                        store i32 0, ptr %field
//! ```

use std::iter::successors;

use pareir_analysis::Analyses;
use pareir_ir::{Body, Context, Editor, Id, Inst, Op, Position, Use, Value};

use crate::framework::Build;
use crate::{FunctionPass, Outcome, PassInfo, Report};

pub(crate) const INFO: PassInfo = PassInfo {
    name: "localize",
    aliases: &[],
    description: "Repeat constant offsets beside the loads, stores and calls that use them",
    options: &[],
    build: Build::Function(|_| Box::new(Localize)),
};

struct Localize;

impl FunctionPass for Localize {
    fn run(&self, cx: &Context, body: &Body, _: &dyn Analyses) -> Outcome {
        let mut editor = None;
        let mut report = Report::default();
        for user in body.all_insts() {
            let op = body.inst(user).op;
            let folds_offsets =
                matches!(op, Op::Load(_) | Op::Store(_) | Op::Call(_) | Op::Invoke(_));
            if folds_offsets && !offsets_are_beside(body, user) {
                let editor = editor.get_or_insert_with(|| Editor::new(cx, body));
                copy_offsets(editor, body, user, &mut report);
            }
        }
        Outcome { body: editor.and_then(Editor::finish), report }
    }
}

/// The operands of `user` that are constant offsets: each operand's index, and its GEP.
fn offsets(body: &Body, user: Inst) -> impl Iterator<Item = (u32, Inst)> {
    let operands = (0..).zip(body.operands(user));
    operands.filter_map(|(index, operand)| {
        let gep = operand.as_inst()?;
        is_offset(body, gep).then_some((index, gep))
    })
}

/// Whether the offsets of `user` stand directly before it, in the order of its operands.
fn offsets_are_beside(body: &Body, user: Inst) -> bool {
    let mut before = successors(previous_code(body, user), |&inst| previous_code(body, inst));
    let offsets = Vec::from_iter(offsets(body, user));
    offsets.into_iter().rev().all(|(_, gep)| before.next() == Some(gep))
}

/// Gives `user` a copy of each of its offsets, and erases the originals that lose their last user.
fn copy_offsets(editor: &mut Editor, body: &Body, user: Inst, report: &mut Report) {
    let location = body.inst(user).location;
    for (index, gep) in offsets(body, user) {
        let data = body.inst(gep).with_location(location);
        let copy = editor.insert(Position::Before(user), data, body.operands(gep));
        editor.set_operand(Use { user, index }, Value::Inst(copy));
        if !editor.is_used(Value::Inst(gep)) {
            editor.erase(gep);
        }
        report.count("offsets", 1);
    }
}

/// Whether `inst` adds a constant to a pointer that is not a constant. A constant base may be
/// thread-local, and a coroutine may go on in another thread.
fn is_offset(body: &Body, inst: Inst) -> bool {
    matches!(body.inst(inst).op, Op::Gep(_))
        && body.operands(inst)[0].as_const().is_none()
        && body.operands(inst)[1..].iter().all(|index| index.as_const().is_some())
}

fn previous_code(body: &Body, inst: Inst) -> Option<Inst> {
    let earlier = body.insts(body.block_of(inst)).start().index()..inst.index();
    earlier.rev().map(Inst::from_index).find(|&earlier| !body.inst(earlier).op.is_debug())
}
