//! Describes a variable by the values that it takes, once its memory has gone.

use pareir_ir::{
    Body, ConstKind, DebugKind, DebugOp, Editor, Id, Inst, InstData, Op, Position, Type, Use, Value,
};
use rustc_hash::FxHashSet;

use super::expression::{DEREF, word};
use super::home::{Home, id_of_instruction, id_of_record};

/// A `dbg_value` that lacks only its value.
#[derive(Clone, Copy)]
pub(crate) struct Variable {
    record: InstData,
    variable: Value,
    expression: Value,
}

impl Variable {
    pub(crate) fn describe(self, editor: &mut Editor, at: Position, value: Value) {
        editor.insert(at, self.record, &[self.variable, self.expression, value]);
    }
}

/// Takes away the records among `uses` that put a variable in an allocation of `ty`, and gives
/// those variables. The caller describes each at all of the allocation's `stores` and phis.
pub(crate) fn take_variables(
    editor: &mut Editor,
    uses: &[Use],
    ty: Type,
    stores: impl Iterator<Item = Inst>,
    original: &Body,
) -> Vec<Variable> {
    let cx = editor.cx;
    let mut variables = Vec::new();
    if uses.is_empty() {
        return variables;
    }
    let stored: FxHashSet<_> =
        stores.filter_map(|store| id_of_instruction(cx, editor, store)).collect();
    let mut seen = FxHashSet::default();
    for &at in uses {
        // A newer record follows a promoted pointer, which may point elsewhere at other times.
        let is_original = at.user.index() < original.inst_count();
        let Some(home) = Home::read(cx, editor, at).filter(|_| is_original) else { continue };
        let record = InstData::new(Op::Debug(home.op_as(editor, DebugKind::Value)), Type::VOID)
            .with_location(editor.inst(at.user).location);
        if (home.op.kind == DebugKind::Declare || seen.insert((home.variable, home.fragment)))
            && let Some(expression) = expression_of_value(editor, &home, ty)
        {
            variables.push(Variable { record, variable: home.variable, expression });
        }
        if home.op.kind == DebugKind::Assign
            && !id_of_record(editor, at.user).is_some_and(|id| stored.contains(&id))
        {
            keep_assigned_value(editor, at.user, &home, record);
        }
        editor.erase(at.user);
    }
    variables
}

/// How the variable follows from a `ty` that is stored in its home.
fn expression_of_value(editor: &mut Editor, home: &Home, ty: Type) -> Option<Value> {
    let cx = editor.cx;
    if home.offset > 0 {
        return None;
    }
    if !home.rest.is_plain() {
        cx.address_space(ty)?;
        return Some(match home.op.kind {
            DebugKind::Value => home.rest.write(editor, [&[], &[]], home.fragment),
            _ => home.rest.after_deref()?.write(editor, [&[], &[word(cx, DEREF)]], home.fragment),
        });
    }
    let held = editor.target.layout_of(cx, ty).map(|layout| layout.size.saturating_mul(8));
    let fragment = match held.zip(home.bits()) {
        Some((0, _)) => return None,
        Some((held, wanted)) if held < wanted => home.narrowed(0, held),
        // A debugger takes a value's low bits, and these are not the first in memory.
        Some((held, wanted)) if held > wanted && cx[editor.target].layout.big_endian => {
            return None;
        }
        _ => home.fragment,
    };
    Some(home.rest.write(editor, [&[], &[]], fragment))
}

/// Repeats as a `dbg_value` an assignment whose store an earlier pass has deleted.
fn keep_assigned_value(editor: &mut Editor, assign: Inst, home: &Home, mut record: InstData) {
    let cx = editor.cx;
    let operands = editor.operands(assign);
    let values = &operands[DebugKind::Assign.first_value()..];
    let is_known = |value: &Value| match *value {
        Value::Const(constant) => {
            !matches!(cx[constant].kind, ConstKind::Undef | ConstKind::Poison)
        }
        other => other.as_metadata().is_none(),
    };
    if values.iter().all(is_known) {
        let operands = [&operands[..2], values].concat();
        let op = home.op_as(editor, DebugKind::Value);
        record.op = Op::Debug(DebugOp { arg_list: home.op.arg_list, ..op });
        editor.insert(Position::Before(assign), record, &operands);
    }
}
