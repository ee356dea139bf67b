//! The one operation that is true of several.

use pareir_ir::{
    AttrKind, AttrSet, AttrValue, Attribute, Call, CallData, Context, InstData, Op, SignatureData,
    TailKind,
};

use crate::utils::promises::{is_promise, needs_its_alignment};

/// `None` if the instructions differ in more than promises.
pub(super) fn common_op<'a>(
    cx: &Context,
    mut insts: impl Iterator<Item = &'a InstData>,
    keeps_noundef: bool,
) -> Option<Op> {
    let first = insts.next()?;
    let common = |a: Call, b: Call| common_call(cx, &cx[a], &cx[b], keeps_noundef);
    insts.try_fold(first.op, |op, inst| match (op, inst.op) {
        _ if inst.ty != first.ty => None,
        (a, b) if a == b => Some(a),
        (Op::Call(a), Op::Call(b)) => common(a, b).map(Op::Call),
        (Op::Invoke(a), Op::Invoke(b)) => common(a, b).map(Op::Invoke),
        _ => None,
    })
}

fn common_call(cx: &Context, a: &CallData, b: &CallData, keeps_noundef: bool) -> Option<Call> {
    let (ours, theirs) = (&a.signature, &b.signature);
    let frame = |it: &SignatureData| (it.ty, it.convention, it.params.len());
    if frame(ours) != frame(theirs) || a.bundles != b.bundles {
        return None;
    }
    let common = |a: AttrSet, b: AttrSet| {
        let differs = a.has(cx, AttrKind::NoUndef) != b.has(cx, AttrKind::NoUndef);
        common_attributes(cx, a, b).filter(|_| !(keeps_noundef && differs))
    };
    let params = ours.params.iter().zip(&theirs.params);
    let signature = SignatureData {
        function: common(ours.function, theirs.function)?,
        result: common(ours.result, theirs.result)?,
        params: params.map(|(&a, &b)| common(a, b)).collect::<Option<_>>()?,
        ..*ours
    };
    let tail = match (a.tail, b.tail) {
        (Some(TailKind::NoTail), _) | (_, Some(TailKind::NoTail)) => Some(TailKind::NoTail),
        (a, b) => a.and(b),
    };
    Some(cx.intern(&CallData { signature, tail, bundles: a.bundles.clone() }))
}

fn common_attributes(cx: &Context, a: AttrSet, b: AttrSet) -> Option<AttrSet> {
    use AttrKind::*;
    if a == b {
        return Some(a);
    }
    let keeps_alignment = needs_its_alignment(cx, a);
    let may_go = |it: &Attribute| {
        is_promise(it, keeps_alignment) || matches!(it.kind(), Some(MinSize | OptSize | AllocSize))
    };
    let is_kept =
        |from: AttrSet, to: AttrSet| cx[from].iter().all(|it| may_go(it) || cx[to].contains(it));
    let weakest = |attribute: &Attribute| match *attribute {
        Attribute::Known(kind @ (Align | Dereferenceable), AttrValue::Int(bytes)) => {
            Some(Attribute::Known(kind, AttrValue::Int(bytes.min(b.int(cx, kind)?))))
        }
        _ => cx[b].contains(attribute).then(|| attribute.clone()),
    };
    (is_kept(a, b) && is_kept(b, a))
        .then(|| cx.intern(cx[a].iter().filter_map(weakest).collect::<Vec<_>>().as_slice()))
}
