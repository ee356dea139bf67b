//! Takes back what a module says about the effects of its functions, after a pass has added some.
//!
//! LLVM would otherwise delete a call of a function that "touches no memory", counter and all. The
//! promise may have spread to any caller and any call, so all of them lose it.

use std::sync::Arc;

use pareir_ir::{AttrKind, AttrSet, Body, CallData, Context, Editor, Inst, ModuleEditor, Op};

const PROMISES: &[AttrKind] = {
    use AttrKind::*;
    &[
        Memory,
        ReadNone,
        ReadOnly,
        WriteOnly,
        ArgMemOnly,
        InaccessibleMemOnly,
        InaccessibleMemOrArgMemOnly,
        NoSync,
        NoFree,
        WillReturn,
        Speculatable,
    ]
};

pub(crate) fn forget_effects(cx: &Context, module: &mut ModuleEditor<'_>) {
    let mut functions = Vec::new();
    let mut bodies = Vec::new();
    for (id, definition) in module.definitions() {
        let body = &definition.body;
        functions.extend(body.signature(cx).function.has_any(cx, PROMISES).then_some(id));
        bodies.extend(without_promises_at_calls(cx, body).map(|body| (id, Arc::new(body))));
    }
    module.replace_bodies(bodies);
    module.set_attributes(&functions, |set| without_promises(cx, set));
}

fn without_promises(cx: &Context, set: AttrSet) -> AttrSet {
    set.filtered(cx, |attribute| attribute.kind().is_none_or(|kind| !PROMISES.contains(&kind)))
}

/// `None` if no call has any. That of a function which is only declared still holds.
fn without_promises_at_calls(cx: &Context, body: &Body) -> Option<Body> {
    let has_promises = |&inst: &Inst| {
        let call = body.inst(inst).op.call();
        call.is_some_and(|call| cx[call].signature.function.has_any(cx, PROMISES))
            && body.callee(cx, inst).is_none_or(|callee| callee.is_definition)
    };
    let calls = Vec::from_iter(body.all_insts().filter(has_promises));
    let mut editor = (!calls.is_empty()).then(|| Editor::new(cx, body))?;
    for inst in calls {
        editor.update(inst, |data| {
            if let Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) = &mut data.op {
                let mut new = CallData::clone(&cx[*call]);
                new.signature.function = without_promises(cx, new.signature.function);
                *call = cx.intern(&new);
            }
        });
    }
    editor.finish()
}
