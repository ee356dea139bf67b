//! Says when the estimate of a module's saving is known to be unreliable.

use pareir_analysis::CostModel;
use pareir_ir::{AttrKind, Context, Module};

use super::FunctionSize;
use crate::link::gets_machine_outlining;

/// The errors in the sizes of a few regions outweigh a smaller saving than this.
const LEAST_BYTES: i64 = 1000;

pub(super) fn of(cx: &Context, module: &Module, total: &FunctionSize) -> Option<&'static str> {
    if gets_machine_outlining(cx, module) {
        Some("LLVM's own outliner will find much of the same")
    } else if !CostModel::for_target(cx, module.target).is_measured() {
        Some("the sizes of this processor's instructions were never measured")
    } else if !is_mostly_for_size(cx, module) {
        Some("the estimates are for code that is compiled with -Os or -Oz")
    } else if total.saved() < LEAST_BYTES {
        Some("it is too small to estimate")
    } else {
        None
    }
}

fn is_mostly_for_size(cx: &Context, module: &Module) -> bool {
    let attributes =
        module.definitions().map(|(_, definition)| definition.body.signature(cx).function);
    let for_size =
        attributes.filter(|set| set.has_any(cx, &[AttrKind::MinSize, AttrKind::OptSize]));
    2 * for_size.count() >= module.definitions().count()
}
