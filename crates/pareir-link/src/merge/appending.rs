//! Arrays with `appending` linkage, such as `llvm.global_ctors`, to which every input adds.

use pareir_ir::{
    Const, ConstKind, Context, Global, GlobalId, GlobalKind, Linkage, Type, TypeData, Variable,
};
use rustc_hash::FxHashSet;

use super::MergeError;
use super::program::{Program, Symbol, base_symbol};

/// Joining spells out every element, even those of a `zeroinitializer`.
const MAX_ELEMENTS: u64 = 1 << 24;

/// Drops the constructors and destructors whose key is not taken, and the entries of LLVM's own
/// lists that name a `discarded` symbol.
pub(super) fn prune(
    cx: &Context,
    global: &mut Global,
    discarded: &FxHashSet<GlobalId>,
    mut is_taken: impl FnMut(GlobalId) -> bool,
) {
    let name = global.label.name().map_or(&[][..], |name| &cx[name]);
    let has_keys = matches!(name, b"llvm.global_ctors" | b"llvm.global_dtors");
    if !has_keys && !is_list_of_used(name) {
        return;
    }
    let GlobalKind::Variable(Variable { initializer: Some(array), .. }) = &mut global.kind else {
        return;
    };
    let Some((element_type, _)) = array_type(cx, global.value_type) else { return };
    let ConstKind::Aggregate(entries) = &cx[*array].kind else { return };
    let stays = |entry: &Const| {
        let subject = match *cx[*entry].kind.parts() {
            [_priority, _function, key] if has_keys => base_symbol(cx, key),
            _ if has_keys => None,
            _ => base_symbol(cx, *entry),
        };
        subject.is_none_or(|id| !discarded.contains(&id) && (!has_keys || is_taken(id)))
    };
    *array = array_of(cx, element_type, entries.iter().copied().filter(stays).collect());
    global.value_type = cx[*array].ty;
}

/// LLVM refuses such a list.
pub(super) fn is_empty_list_of_used(cx: &Context, global: &Global) -> bool {
    global.label.name().is_some_and(|name| is_list_of_used(&cx[name]))
        && array_type(cx, global.value_type).is_some_and(|(_, len)| len == 0)
}

fn is_list_of_used(name: &[u8]) -> bool {
    matches!(name, b"llvm.used" | b"llvm.compiler.used")
}

/// The arrays that come before that of `new`, if it or its rival is `appending`.
pub(super) fn earlier_parts(
    program: &mut Program,
    new: &Symbol,
) -> Result<Vec<(usize, Const)>, MergeError> {
    let cx = program.cx;
    let Some(rival) = program.rival(&new.global) else { return Ok(Vec::new()) };
    let old = &mut program.symbols[rival];
    let linkages = [old.global.linkage, new.global.linkage];
    if !linkages.contains(&Linkage::Appending) || !old.global.is_definition() {
        return Ok(Vec::new());
    }

    let mut element = |global: &Global| {
        array_type(cx, global.value_type).map(|(element, _)| program.retyper.ty(element))
    };
    let is_constant = |global: &Global| matches!(&global.kind, GlobalKind::Variable(variable) if variable.constant);
    let is_long = |global: &Global| {
        array_type(cx, global.value_type).is_none_or(|(_, len)| len > MAX_ELEMENTS)
    };
    let space = |global: &Global| cx.address_space(global.pointer_type);
    let (first, second) = (&old.global, &new.global);
    let obstacles = [
        (first.linkage != second.linkage, "only one is `appending`"),
        (is_constant(first) != is_constant(second), "only one is constant"),
        (first.align != second.align, "their alignments differ"),
        (first.visibility != second.visibility, "their visibilities differ"),
        (first.unnamed_addr != second.unnamed_addr, "only one is `unnamed_addr`"),
        (first.section != second.section, "their sections differ"),
        (space(first) != space(second), "their address spaces differ"),
        (element(first) != element(second), "their element types differ"),
        (is_long(first) || is_long(second), "one is not an array of at most 16,777,216 elements"),
    ];
    if let Some((_, reason)) = obstacles.iter().find(|(applies, _)| *applies) {
        return Err(MergeError(format!(
            "`@{}` of {} cannot be appended to that of {}: {reason}",
            second.label.text(cx),
            program.input_names[new.input],
            program.input_names[old.input],
        )));
    }
    let mut parts = std::mem::take(&mut old.earlier_parts);
    parts.extend(old.global.constants().map(|array| (old.input, array)));
    Ok(parts)
}

/// The element type and the length.
pub(super) fn array_type(cx: &Context, ty: Type) -> Option<(Type, u64)> {
    match cx[ty] {
        TypeData::Array { element, len } => Some((element, len)),
        _ => None,
    }
}

/// One array with the elements of all `arrays`, which have one element type.
pub(super) fn join(cx: &Context, arrays: &[Const]) -> Const {
    let mut elements = Vec::new();
    let mut element_type = Type::I8;
    for &array in arrays {
        let (element, len) = array_type(cx, cx[array].ty).expect("only arrays are appended");
        element_type = element;
        let repeated = |value| std::iter::repeat_n(value, len as usize);
        match &cx[array].kind {
            ConstKind::Aggregate(members) => elements.extend(members),
            ConstKind::Bytes(bytes) => {
                elements.extend(bytes.iter().map(|&byte| cx.int(element, byte.into())));
            }
            ConstKind::Numbers(numbers) => {
                elements.extend(numbers.iter().map(|&bits| cx.number(element, bits)));
            }
            ConstKind::Undef => elements.extend(repeated(cx.undef(element))),
            ConstKind::Poison => elements.extend(repeated(cx.poison(element))),
            _ => elements.extend(repeated(cx.zero(element))),
        }
    }
    array_of(cx, element_type, elements)
}

pub(super) fn array_of(cx: &Context, element: Type, elements: Vec<Const>) -> Const {
    let ty = cx.intern(&TypeData::Array { element, len: elements.len() as u64 });
    if elements.is_empty() {
        return cx.zero(ty);
    }
    cx.constant(ty, cx.aggregate(ty, elements.into()))
}
