//! What merged functions may disagree on: the host keeps only what holds for all of them.

use pareir_ir::{
    Attachment, AttrSet, Attribute, Body, Const, Context, InstData, Op, Shape, SignatureData,
    TypeData,
};

use crate::utils::promises::{is_about_effects, is_promise};

/// Attachments that say nothing about behaviour.
const REMARKS: &[&[u8]] = &[b"DIAssignID", b"heapallocsite", b"srcloc", b"prof"];
/// Attachments whose meaning depends on the function that they are in.
const SCOPES: &[&[u8]] = &[b"alias.scope", b"noalias"];

/// Drops the promises of `ours` that `theirs` does not make.
pub(super) fn weaken(cx: &Context, ours: &mut SignatureData, theirs: &SignatureData) {
    let params = ours.params.iter_mut().zip(theirs.params.iter().copied());
    let others = [(&mut ours.function, theirs.function), (&mut ours.result, theirs.result)];
    for (ours, theirs) in params.chain(others).filter(|(ours, theirs)| **ours != *theirs) {
        *ours = ours.filtered(cx, |it| !is_promise(it, false) || cx[theirs].contains(it));
    }
}

/// With more parameters. What was a global is then an argument's memory, so effects are dropped.
pub(super) fn extended(cx: &Context, signature: &SignatureData, extra: &[Const]) -> SignatureData {
    let mut extended = signature.clone();
    if !extra.is_empty() {
        let mut ty = signature.function_type(cx).clone();
        ty.params.extend(extra.iter().map(|&argument| cx[argument].ty));
        extended.params.resize(ty.params.len(), AttrSet::EMPTY);
        extended.ty = cx.intern(&TypeData::Function(ty));
        extended.function = signature.function.filtered(cx, |it| match **it {
            // It names a function with the same parameters.
            Attribute::String(key, _) => &cx[key] != b"alloc-variant-zeroed",
            _ => !it.kind().is_some_and(is_about_effects),
        });
    }
    extended
}

/// Makes `ours`, an instruction of `body`, promise no more than the same one of `other` does.
pub(super) fn weaken_instruction(
    cx: &Context,
    (body, ours): (&Body, &mut InstData),
    (other, theirs): (&Body, &InstData),
) {
    ours.flags &= theirs.flags;
    if let (Op::Call(call) | Op::Invoke(call) | Op::CallBr(call), Some(their_call)) =
        (&mut ours.op, theirs.op.call())
        && *call != their_call
    {
        let mut data = cx[*call].clone();
        weaken(cx, &mut data.signature, &cx[their_call].signature);
        data.tail = data.tail.filter(|_| data.tail == cx[their_call].tail);
        *call = cx.intern(&data);
    }
    let holds = |it: &&Attachment| {
        let (kind, shape) = (&cx[it.kind], body.shape(it.slot));
        let is_same = |that: &Attachment| that.kind == it.kind && other.shape(that.slot) == shape;
        REMARKS.contains(&kind)
            || (matches!(shape, Shape::Content(_))
                && !SCOPES.contains(&kind)
                // Its shape depends on whether there is debug information.
                && kind != b"llvm.loop"
                && cx[theirs.attachments].iter().any(is_same))
    };
    if !cx[ours.attachments].iter().all(|it| holds(&it)) {
        let kept: Vec<_> = cx[ours.attachments].iter().filter(holds).copied().collect();
        ours.attachments = cx.intern(kept.as_slice());
    }
}
