//! Drops `nocallback`. It promises that a callee never calls into the caller's module, which is no
//! longer known once other modules have joined that.

use pareir_ir::{AttrKind, Body, CallData, Context, Global, Op, SignatureData};

/// An intrinsic keeps the attribute, since it calls into no module at all.
pub(super) fn allow_from_function(cx: &Context, global: &mut Global) {
    let is_intrinsic = global.label.name().is_some_and(|name| cx[name].starts_with(b"llvm."));
    if let Some(function) = global.function_mut().filter(|_| !is_intrinsic)
        && let Some(signature) = without_promise(cx, &cx[function.signature])
    {
        function.signature = cx.intern(&signature);
    }
}

pub(super) fn allow_from_calls(cx: &Context, body: &mut Body) {
    for inst in body.parts_mut().insts {
        if let Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) = &mut inst.op
            && let Some(signature) = without_promise(cx, &cx[*call].signature)
        {
            *call = cx.intern(&CallData { signature, ..cx[*call].clone() });
        }
    }
}

/// `None` if the signature makes no such promise.
fn without_promise(cx: &Context, old: &SignatureData) -> Option<SignatureData> {
    const PROMISE: AttrKind = AttrKind::NoCallback;
    old.function.has(cx, PROMISE).then(|| {
        let function = old.function.filtered(cx, |attribute| attribute.kind() != Some(PROMISE));
        SignatureData { function, ..old.clone() }
    })
}
