//! What lowering changes outside the functions.

use pareir_ir::{Context, Definition, Intrinsic, ModuleEditor, Name};
use rustc_hash::FxHashSet;

use super::{INTRINSICS, with_plain_pointers};
use crate::utils::structured::mentions;

/// Drops the flag that forbids what lowering made, and the declarations that nothing calls now.
pub(crate) fn remove_leftovers(cx: &Context, module: &mut ModuleEditor) {
    module.set_target(with_plain_pointers(cx, module.target));
    module.remove_flag(b"require-logical-pointer");

    let mut called = FxHashSet::default();
    for (_, Definition { body, .. }) in module.definitions() {
        if INTRINSICS.iter().any(|&intrinsic| mentions(cx, body, intrinsic)) {
            called.extend(body.all_insts().filter_map(|inst| body.callee(cx, inst)?.name));
        }
    }
    let is_leftover = |name: Name| {
        Intrinsic::from_name(&cx[name]).is_some_and(|intrinsic| INTRINSICS.contains(&intrinsic))
            && !called.contains(&name)
    };
    let named = module.symbols().filter_map(|(id, global)| Some((id, global.label.name()?)));
    let leftovers = named.filter(|&(_, name)| is_leftover(name)).map(|(id, _)| id);
    module.erase_unused_intrinsics(&Vec::from_iter(leftovers));
}
