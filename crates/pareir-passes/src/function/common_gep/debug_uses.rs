//! Keeps a variable visible when the GEP that held it has gone.

use pareir_ir::{
    DebugKind, DebugOp, Editor, MdSlotData, Metadata, Node, NodeKind, Op, Shape, Use, Value,
};

/// Makes the debug use `at` stand for `start + bytes`, if its expression does no arithmetic yet.
pub(super) fn describe_as_offset(editor: &mut Editor, at: Use, start: Value, bytes: i64) {
    let cx = editor.cx;
    let Op::Debug(DebugOp { kind, arg_list, .. }) = editor.inst(at.user).op else { return };
    let (index, is_value) = match kind {
        DebugKind::Assign if at.index == 3 => (4, false),
        DebugKind::Value | DebugKind::Assign if !arg_list => (1, true),
        DebugKind::Declare | DebugKind::Addr if !arg_list => (1, false),
        _ => return,
    };
    let slot = editor.operands(at.user)[index as usize].as_metadata();
    let Some(Shape::Content(Metadata::Inline(old))) = slot.map(|slot| editor.shape(slot)) else {
        return;
    };
    let word = |word| Metadata::Word(cx.name(word));
    if cx[old].operands().next().is_some_and(|first| first != word("DW_OP_LLVM_fragment")) {
        return;
    }

    let distance = Metadata::from_int(cx, bytes.unsigned_abs());
    let mut operations = match bytes {
        0.. => vec![word("DW_OP_plus_uconst"), distance],
        _ => vec![word("DW_OP_constu"), distance, word("DW_OP_minus")],
    };
    operations.extend(is_value.then(|| word("DW_OP_stack_value")));
    operations.extend(cx[old].operands());
    let new = Metadata::Inline(cx.intern(&Node::positional(NodeKind::Expression, operations)));
    let slot = editor.derive_metadata(MdSlotData::Literal(new));
    editor.set_operand(Use { index, ..at }, Value::Metadata(slot));
    editor.set_operand(at, start);
}
