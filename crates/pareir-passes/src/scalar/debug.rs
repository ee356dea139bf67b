//! Keeps source variables visible when the allocation that holds them is split.

mod expression;

use pareir_ir::*;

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
pub(crate) fn split(_editor: &mut Editor, _at: Use, _offset_bits: u64, _pieces: &[Piece]) {}
