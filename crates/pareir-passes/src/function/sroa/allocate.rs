//! Makes the allocations that replace one, with its lifetime markers and source variables.

use pareir_ir::{Allocation, Editor, InstData, Intrinsic, Op, Position, Type, TypeData, Value};

use super::memory::Address;
use super::pieces::{Fate, Piece};
use super::shapes::Shapes;
use super::slices::Local;
use crate::utils::scalar::{debug, lifetime};

/// Fills `homes`, which has a place for each of the local's `pieces`.
pub(super) fn pieces(
    editor: &mut Editor,
    shapes: Shapes,
    local: &Local,
    pieces: &[Piece],
    homes: &mut [Option<Address>],
) {
    let cx = shapes.cx;
    let old = *editor.inst(local.inst);
    let space = cx.address_space(old.ty).expect("an allocation is a pointer");
    let mut described = Vec::with_capacity(pieces.len());
    for (piece, home) in pieces.iter().zip(homes) {
        let offset = piece.bytes.start - local.bytes.start;
        let len = piece.len();
        let ty = match piece.fate {
            Fate::Dropped => continue,
            Fate::Register(ty) => ty,
            Fate::Memory => cx.intern(&TypeData::Array { element: Type::I8, len }),
        };
        let align = local.align.at_offset(offset);
        let op =
            Op::Alloca(Allocation { ty, align: Some(align), in_alloca: false, swift_error: false });
        let name = old.name.map(|name| {
            let name = [editor.name(name), format!(".{offset}").as_bytes()].concat();
            editor.add_name(name)
        });
        let data = InstData::new(op, editor.pointer_to(ty, space));
        let data = data.with_name(name).with_location(old.location);
        let allocation = editor.insert(Position::Before(local.inst), data, &[]);
        let base = Value::Inst(allocation);
        *home = Some(Address { base, base_align: align, offset: 0 });
        described.push(debug::Piece { allocation, offset_bits: offset * 8, bits: len * 8 });

        // With no markers a piece lives throughout.
        if local.has_partial_marker {
            continue;
        }
        for &marker in &local.markers {
            if piece.fate == Fate::Memory {
                lifetime::copy_marker(editor, marker, base, Some(len));
            } else if editor.intrinsic(cx, marker) == Some(Intrinsic::LifetimeStart) {
                // Promotion must forget the value of the life before, which may be poison.
                lifetime::copy_marker(editor, marker, base, None);
            }
        }
    }
    for &(at, offset) in &local.debug_uses {
        debug::split(editor, at, offset * 8, &described);
    }
}
