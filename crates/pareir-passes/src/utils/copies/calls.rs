//! The attributes and the tail kind that several calls, or several signatures, have in common.

use pareir_ir::{
    AttrKind, AttrSet, AttrValue, Attribute, Call, CallData, Context, InstData, Op, SignatureData,
    TailKind,
};

use crate::utils::promises::{is_promise, needs_its_alignment};

/// The operation that is true of all `copies`, or `None` if they differ in more than promises.
/// With `keeps_noundef`, `noundef` says how a value is passed, and the copies must agree on it.
pub(crate) fn common_op<'a>(
    cx: &Context,
    mut copies: impl Iterator<Item = &'a InstData>,
    keeps_noundef: bool,
) -> Option<Op> {
    let first = copies.next()?;
    let common = |ours: Call, theirs: Call| {
        calls_agree(cx, &cx[ours], &cx[theirs], keeps_noundef)
            .then(|| common_call(cx, ours, theirs))
    };
    copies.try_fold(first.op, |op, copy| match (op, copy.op) {
        _ if copy.ty != first.ty => None,
        (ours, theirs) if ours == theirs => Some(ours),
        (Op::Call(ours), Op::Call(theirs)) => common(ours, theirs).map(Op::Call),
        (Op::Invoke(ours), Op::Invoke(theirs)) => common(ours, theirs).map(Op::Invoke),
        _ => None,
    })
}

/// Whether two calls differ only in what shared code may leave out.
fn calls_agree(
    cx: &Context,
    our_call: &CallData,
    their_call: &CallData,
    keeps_noundef: bool,
) -> bool {
    let ours = &our_call.signature;
    let theirs = &their_call.signature;
    let agree = |ours, theirs| attributes_agree(cx, ours, theirs, keeps_noundef);
    ours.ty == theirs.ty
        && ours.convention == theirs.convention
        && ours.params.len() == theirs.params.len()
        && our_call.bundles == their_call.bundles
        && agree(ours.function, theirs.function)
        && agree(ours.result, theirs.result)
        && ours.params.iter().zip(&theirs.params).all(|(&ours, &theirs)| agree(ours, theirs))
}

fn attributes_agree(cx: &Context, ours: AttrSet, theirs: AttrSet, keeps_noundef: bool) -> bool {
    if ours == theirs {
        return true;
    }
    if keeps_noundef && ours.has(cx, AttrKind::NoUndef) != theirs.has(cx, AttrKind::NoUndef) {
        return false;
    }
    let keeps_alignment = needs_its_alignment(cx, ours);
    let has_all_required = |set: AttrSet, of: AttrSet| {
        cx[of]
            .iter()
            .all(|attribute| is_optional(attribute, keeps_alignment) || cx[set].contains(attribute))
    };
    has_all_required(theirs, ours) && has_all_required(ours, theirs)
}

/// Whether `attribute` is a promise, or a hint that a call can do without.
fn is_optional(attribute: &Attribute, keeps_alignment: bool) -> bool {
    use AttrKind::{AllocSize, MinSize, OptSize};
    is_promise(attribute, keeps_alignment)
        || matches!(attribute.kind(), Some(MinSize | OptSize | AllocSize))
}

/// The call `ours`, promising no more than `theirs` does.
pub(super) fn common_call(cx: &Context, ours: Call, theirs: Call) -> Call {
    if ours == theirs {
        return ours;
    }
    let mut common = cx[ours].clone();
    weaken_signature(cx, &mut common.signature, &cx[theirs].signature);
    common.tail = common_tail_kind(common.tail, cx[theirs].tail);
    cx.intern(&common)
}

/// `tail` is a promise, which needs both calls. `notail` is a demand, which one is enough for.
/// No pass takes a `musttail` call for a copy of a call that has another kind.
fn common_tail_kind(ours: Option<TailKind>, theirs: Option<TailKind>) -> Option<TailKind> {
    match (ours, theirs) {
        (Some(TailKind::NoTail), _) | (_, Some(TailKind::NoTail)) => Some(TailKind::NoTail),
        _ if ours == theirs => ours,
        _ => None,
    }
}

/// Makes the signature `ours` promise no more than `theirs` does.
pub(crate) fn weaken_signature(cx: &Context, ours: &mut SignatureData, theirs: &SignatureData) {
    ours.function = common_attributes(cx, ours.function, theirs.function);
    ours.result = common_attributes(cx, ours.result, theirs.result);
    for (our_param, &their_param) in ours.params.iter_mut().zip(&theirs.params) {
        *our_param = common_attributes(cx, *our_param, their_param);
    }
}

/// An attribute that says how a value is passed stays as `ours` has it. The caller has made sure
/// that `theirs` passes the value in the same way.
fn common_attributes(cx: &Context, ours: AttrSet, theirs: AttrSet) -> AttrSet {
    use AttrKind::{Align, Dereferenceable};
    if ours == theirs {
        return ours;
    }
    let keeps_alignment = needs_its_alignment(cx, ours);
    let weakest = |attribute: &Attribute| match *attribute {
        _ if cx[theirs].contains(attribute) => Some(attribute.clone()),
        _ if !is_optional(attribute, keeps_alignment) => Some(attribute.clone()),
        Attribute::Known(kind @ (Align | Dereferenceable), AttrValue::Int(our_bytes)) => {
            let their_bytes = theirs.int(cx, kind)?;
            Some(Attribute::Known(kind, AttrValue::Int(our_bytes.min(their_bytes))))
        }
        _ => None,
    };
    let common: Vec<_> = cx[ours].iter().filter_map(weakest).collect();
    cx.intern(common.as_slice())
}
