//! Removes the instructions that make no difference.

use pareir_analysis::{Effects, Touch, always_continues, instruction_refusal};
use pareir_ir::{Body, Code, Context, Inst, InstData, Table, Type, Use, Value};

use super::{Input, LazyEditor};
use crate::Report;

/// Replaces each phi that can have only one value.
pub(super) fn remove_trivial_phis(input: Input, report: &mut Report) -> Option<Body> {
    let Input { cx, body, order, .. } = input;
    let mut editor = LazyEditor::new(input);
    for phi in order.iter().flat_map(|&block| body.phis(block)) {
        let value = only_value(editor.code(), phi);
        let may_trap =
            |value: &Value| value.as_const().is_some_and(|constant| cx.may_trap(constant));
        if let Some(value) = value.filter(|value| !may_trap(value)) {
            // A call that became direct could need a location that it does not have.
            let editor = editor.get();
            let is_called = |at: Use| at.index == 0 && editor.inst(at.user).op.call().is_some();
            if value.as_const().is_some() && editor.uses(Value::Inst(phi)).any(is_called) {
                continue;
            }
            editor.replace_all_uses(Value::Inst(phi), value);
            editor.erase(phi);
            report.count("trivial-phis", 1);
        }
    }
    editor.finish()
}

fn only_value(code: &Code, phi: Inst) -> Option<Value> {
    let mut values =
        code.incoming(phi).map(|(value, _)| value).filter(|&value| value != Value::Inst(phi));
    values.next().filter(|&first| values.all(|value| value == first))
}

/// Erases what no effect depends on, cycles of phis included.
pub(super) fn remove_dead(input: Input, report: &mut Report) -> Option<Body> {
    let Input { cx, body, .. } = input;
    let mut is_live = Table::filled(body.inst_count(), false);
    let mut pending = Vec::new();
    for root in body.all_insts().rev() {
        if body.inst(root).op.is_debug() {
            is_live[root] = true;
        } else if !is_live[root] && has_effect(cx, body, root) {
            pending.push(root);
        }
        while let Some(inst) = pending.pop() {
            if !std::mem::replace(&mut is_live[inst], true) {
                pending.extend(body.operands(inst).iter().filter_map(|operand| operand.as_inst()));
            }
        }
    }
    let mut editor = LazyEditor::new(input);
    for inst in body.all_insts().filter(|&inst| !is_live[inst]) {
        editor.get().erase(inst);
        report.count("dead-instructions", 1);
    }
    editor.finish()
}

fn has_effect(cx: &Context, body: &Body, inst: Inst) -> bool {
    let InstData { op, ty, .. } = *body.inst(inst);
    // An intrinsic with no result is there for a reason, whatever its attributes say.
    let is_marker = || ty == Type::VOID && body.intrinsic(cx, inst).is_some();
    op.is_terminator()
        || !always_continues(cx, body, inst)
        || Effects::of(cx, body, inst).anywhere().contains(Touch::WRITE)
        || op.call().is_some() && (is_marker() || instruction_refusal(cx, body, inst).is_some())
}
