//! Lifetime markers, which take a size and a pointer before LLVM 22 and only a pointer since.

use pareir_ir::{AttrSet, Editor, Inst, InstData, Op, Position, Type, Value};
use smallvec::SmallVec;

/// Repeats `marker`, just before it, for the whole of `allocation`, which is in the same address
/// space as the marker's own pointer. `bytes` is its size, if it has a known one.
pub(crate) fn copy_marker(
    editor: &mut Editor,
    marker: Inst,
    allocation: Value,
    bytes: Option<u64>,
) {
    let cx = editor.cx;
    let at = Position::Before(marker);
    let data = *editor.inst(marker);
    let mut call = cx[data.op.call().expect("a marker is a call")].clone();
    let mut operands = SmallVec::<[Value; 3]>::from(editor.arguments(cx, marker));
    let (pointer, size) = operands.split_last_mut().expect("a marker has a pointer");
    *pointer = editor.cast_pointer(at, allocation, editor.type_of(cx, *pointer));
    if let [size] = size {
        *size = Value::Const(cx.int(editor.type_of(cx, *size), bytes.map_or(-1, i128::from)));
    }
    operands.insert(0, editor.operands(marker)[0]);

    // What the call says of the old pointer, such as its alignment, need not hold for the new one.
    call.signature.params.fill(AttrSet::EMPTY);
    call.bundles = Box::default();
    let copy = InstData::new(Op::Call(cx.intern(&call)), Type::VOID);
    editor.insert(at, copy.with_location(data.location), &operands);
}
