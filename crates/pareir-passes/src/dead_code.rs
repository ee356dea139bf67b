//! Deletes what a rewrite has left without users.

use pareir_ir::*;

/// Erases each candidate that has no effect and that no code uses, and then its operands likewise.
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
