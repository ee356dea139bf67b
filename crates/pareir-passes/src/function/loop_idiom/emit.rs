//! Writes the call that stands for an idiom.

use pareir_analysis::TypeTag;
use pareir_ir::{
    Align, Attachment, AttrKind, AttrValue, Attribute, CallData, Editor, FunctionType, Inst,
    InstData, MdSlotData, Op, Position, SignatureData, Type, TypeList, Value,
};

use super::events::Routine;
use super::idioms::{Idiom, Source, Start};
use crate::Expander;

/// Replaces the writes of `idiom` with one call, and returns their operands. `None` leaves the
/// function as it was.
pub(super) fn replace(mut expander: Expander, idiom: &Idiom) -> Option<Vec<Value>> {
    let (destination, destination_align) = pointer(&mut expander, idiom.destination, idiom.before)?;
    let (source, source_align) = match idiom.source {
        Source::Byte(byte) => (byte, None),
        Source::Memory(start) => pointer(&mut expander, start, idiom.before)?,
    };
    let length = expander.expand(idiom.length, idiom.before)?;
    let constant = |expr| expander.algebra.unsigned_constant(expr);
    let bytes = constant(idiom.length);
    let element = constant(idiom.element);

    let cx = expander.editor.cx;
    let editor = &mut *expander.editor;
    let last = match idiom.routine {
        Routine::AtomicMemcpy => cx.int(Type::I32, element?.into()),
        _ => cx.int(Type::I1, 0),
    };
    let arguments = [destination, source, length, Value::Const(last)];
    let (callee, mut signature) = declare(editor, idiom.routine, &arguments);
    for (param, align) in signature.params.iter_mut().zip([destination_align, source_align]) {
        let align =
            align.map(|align| Attribute::Known(AttrKind::Align, AttrValue::Int(align.bytes())));
        *param = cx.intern(align.as_slice());
    }
    let is_strict = |attribute: &&Attribute| attribute.kind() == Some(AttrKind::StrictFp);
    signature.function = editor.signature(cx).function.filtered(cx, is_strict);
    let mut call = InstData::new(Op::Call(cx.intern(&CallData::new(signature))), Type::VOID);
    call.attachments = cx.intern(merged_tag(editor, &idiom.accesses, bytes).as_slice());
    call.location = editor.inst(idiom.writes[0]).location;
    let mut orphans = Vec::new();
    for &write in &idiom.writes {
        call.location = editor.merge_locations(call.location, editor.inst(write).location);
        orphans.extend(editor.operands(write));
        editor.erase(write);
    }
    editor.insert(Position::Before(idiom.before), call, &[&[callee], &arguments[..]].concat());
    expander.commit();
    Some(orphans)
}

fn pointer(expander: &mut Expander, start: Start, before: Inst) -> Option<(Value, Option<Align>)> {
    let address = expander.expand(start.address, before)?;
    let editor = &mut *expander.editor;
    let space = editor.cx.address_space(editor.type_of(editor.cx, address))?;
    let bytes = editor.pointer_to(Type::I8, space);
    Some((editor.cast_pointer(Position::Before(before), address, bytes), start.align))
}

/// The intrinsic for these arguments, and a signature without attributes to call it by.
fn declare(editor: &mut Editor, routine: Routine, arguments: &[Value]) -> (Value, SignatureData) {
    let cx = editor.cx;
    let params: TypeList = arguments.iter().map(|&argument| editor.type_of(cx, argument)).collect();
    let mut name = String::from(match routine {
        Routine::Memset => "llvm.memset",
        Routine::Memcpy => "llvm.memcpy",
        Routine::Memmove => "llvm.memmove",
        Routine::AtomicMemcpy => "llvm.memcpy.element.unordered.atomic",
    });
    let pointee = if cx[editor.target].typed_pointers { "i8" } else { "" };
    for space in params.iter().filter_map(|&ty| cx.address_space(ty)) {
        name += &format!(".p{space}{pointee}");
    }
    name += &format!(".i{}", cx.int_bits(params[2]).expect("a length is an integer"));
    let plain =
        SignatureData::plain(cx, FunctionType { result: Type::VOID, params, variadic: false });
    (editor.declare_function(&name, cx.intern(&plain)), plain)
}

fn merged_tag(editor: &mut Editor, accesses: &[Inst], bytes: Option<u64>) -> Option<Attachment> {
    let cx = editor.cx;
    let tags = accesses.iter().map(|&access| TypeTag::of(cx, editor, access));
    let merged = tags.reduce(|all, next| all?.merge(next?, cx))??;
    let tag = merged.repeated(cx, bytes)?;
    let slot = editor.derive_metadata(MdSlotData::Literal(tag));
    Some(Attachment { kind: cx.name("tbaa"), slot })
}
