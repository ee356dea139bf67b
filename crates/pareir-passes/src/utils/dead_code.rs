//! Deletes what a rewrite has left without users.

use pareir_ir::{DebugKind, Editor, Inst, Op, Position, Use, Value};

/// Erases each candidate that has no effect and that no code uses. The operands of an erased
/// instruction become candidates in turn.
pub(crate) fn erase_unused(editor: &mut Editor, mut candidates: Vec<Value>) {
    while let Some(value) = candidates.pop() {
        if let Value::Inst(inst) = value
            && !editor.is_erased(inst)
            && !editor.is_used(value)
            && only_yields_a_value(editor.inst(inst).op)
        {
            candidates.extend(editor.operands(inst));
            editor.erase(inst);
        }
    }
}

fn only_yields_a_value(op: Op) -> bool {
    match op {
        Op::Gep(_) | Op::Cast(_) | Op::Binary(_) | Op::Select | Op::ICmp(_) | Op::Freeze => true,
        Op::Load(access) => access.is_simple(),
        _ => false,
    }
}

/// Moves a debug statement out of code that goes. Its variable must not go on showing the value
/// that it had before.
pub(crate) fn forget_variable(editor: &mut Editor, user: Inst, kind: DebugKind, before: Inst) {
    if kind == DebugKind::Label {
        return;
    }
    editor.move_to(user, Position::Before(before));
    if matches!(kind, DebugKind::Value | DebugKind::Assign) {
        for index in kind.first_value()..editor.operands(user).len() {
            let value = editor.operands(user)[index];
            if value.as_metadata().is_none() {
                let lost = Value::Const(editor.cx.poison(editor.type_of(editor.cx, value)));
                editor.set_operand(Use { user, index: index as u32 }, lost);
            }
        }
    }
}
