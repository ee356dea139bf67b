//! What lowering changes outside the functions.

use pareir_ir::{Context, Definition, Intrinsic, Module, Name};
use rustc_hash::FxHashSet;

use super::{INTRINSICS, with_plain_pointers};
use crate::utils::structured::mentions;

/// Drops the flag that forbids what lowering made, and the declarations that nothing calls now.
pub(crate) fn remove_leftovers(cx: &Context, module: &mut Module) {
    module.target = with_plain_pointers(cx, module.target);
    for (name, flags) in &mut module.named_metadata {
        if &cx[*name] == b"llvm.module.flags" {
            flags.retain(|&flag| {
                let key = module.nodes.get(cx, flag).and_then(|flag| flag.operands().nth(1));
                key.and_then(|key| key.as_bytes(cx)) != Some(b"require-logical-pointer")
            });
        }
    }

    let mut called = FxHashSet::default();
    for (_, Definition { body, .. }) in module.definitions() {
        if INTRINSICS.iter().any(|&intrinsic| mentions(cx, body, intrinsic)) {
            called.extend(body.all_insts().filter_map(|inst| body.callee(cx, inst)?.name));
        }
    }
    let is_leftover = |name: Name| {
        Intrinsic::from_name(&cx[name]).is_some_and(|it| INTRINSICS.contains(&it))
            && !called.contains(&name)
    };
    let leftovers =
        module.globals.iter().filter(|(_, it)| it.label.name().is_some_and(is_leftover));
    module.erased.extend(leftovers.map(|(id, _)| id));
}
