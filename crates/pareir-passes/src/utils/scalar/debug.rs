//! Keeps source variables visible when the allocation that holds them is split or promoted.

mod expression;
mod home;
mod values;

use pareir_ir::{DebugKind, Editor, Inst, InstData, Metadata, Op, Position, Type, Use, Value};

use self::expression::{DEREF, PLUS, word};
use self::home::{Home, id_of_instruction, id_of_record};
pub(super) use self::values::{Variable, take_variables};

/// A new allocation that stands for some of the bits of an old one.
#[derive(Clone, Copy)]
pub(crate) struct Piece {
    pub(crate) allocation: Inst,
    pub(crate) offset_bits: u64,
    pub(crate) bits: u64,
}

/// Re-describes on `pieces` what the debug use `at` says of a pointer `offset_bits` into an old
/// allocation. The pieces are in order, do not overlap, and stand no later than the old allocation.
/// Call it for every debug use of every such pointer, before the pointer is erased: it erases the
/// old record where that is right, and does nothing for a record that is already erased.
///
/// Split stores no longer match their `dbg_assign`s, so the one that is linked to the allocation
/// becomes a `dbg_declare` of each piece, and the others go.
pub(crate) fn split(editor: &mut Editor, at: Use, offset_bits: u64, pieces: &[Piece]) {
    let cx = editor.cx;
    let Some(home) = Home::read(cx, editor, at).filter(|_| !editor.is_erased(at.user)) else {
        return;
    };
    let pointer = editor.operands(at.user)[at.index as usize].as_inst();
    let link = pointer.and_then(|pointer| id_of_instruction(cx, editor, pointer));
    if home.op.kind != DebugKind::Assign || link == id_of_record(editor, at.user) {
        let start = offset_bits.saturating_add(home.offset.saturating_mul(8));
        let first = pieces.partition_point(|piece| piece.offset_bits + piece.bits <= start);
        describe_pieces(editor, at.user, &home, start, &pieces[first..]);
    }
    editor.erase(at.user);
}

/// Repeats `record` for each piece that holds a part of its variable. The record reads from bit
/// `start` of the old allocation, and no piece ends before that.
fn describe_pieces(editor: &mut Editor, record: Inst, home: &Home, start: u64, pieces: &[Piece]) {
    let cx = editor.cx;
    let is_direct = home.rest.is_plain();
    let bits = if is_direct {
        home.bits().unwrap_or(u64::MAX)
    } else {
        cx[editor.target].layout.pointer(0).bits.into()
    };
    let end = start.saturating_add(bits);
    for piece in pieces.iter().take_while(|piece| piece.offset_bits < end) {
        let from = start.max(piece.offset_bits);
        let to = end.min(piece.offset_bits + piece.bits);
        let fragment = if is_direct && from < to {
            home.narrowed(from - start, to - from)
        } else if !is_direct && (from, to) == (start, end) {
            // The memory holds a pointer to the variable, which is no use in parts.
            home.fragment
        } else {
            continue;
        };
        let mut operations = match (from - piece.offset_bits) / 8 {
            0 => Vec::new(),
            bytes => vec![word(cx, PLUS), Metadata::from_int(cx, bytes)],
        };
        operations.extend((home.op.kind == DebugKind::Value).then(|| word(cx, DEREF)));
        let expression = home.rest.write(editor, [&operations, &[]], fragment);
        let op = match home.op.kind {
            DebugKind::Assign => home.op_as(editor, DebugKind::Declare),
            _ => home.op,
        };
        let copy =
            InstData::new(Op::Debug(op), Type::VOID).with_location(editor.inst(record).location);
        let operands = [home.variable, expression, Value::Inst(piece.allocation)];
        editor.insert(Position::Before(record), copy, &operands);
    }
}
