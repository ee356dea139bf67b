//! Shared code can be active twice where none of its copies was. LLVM takes a local function for
//! `norecurse` if all its callers are, so the functions that lead to such code must not say it.

use pareir_analysis::Overview;
use pareir_ir::{AttrKind, Context, GlobalId, Module};

use crate::Driver;
use crate::utils::call_graph::leading_to;
use crate::utils::own_attributes::drop_attribute;

/// `shared` are the functions that now do the work of several.
pub(crate) fn allow_recursion(
    cx: &Context,
    module: &mut Module,
    driver: &dyn Driver,
    shared: impl IntoIterator<Item = GlobalId>,
) {
    let promises = |id: &GlobalId| {
        let function = module.globals[*id].function();
        function.is_some_and(|it| cx[it.signature].function.has(cx, AttrKind::NoRecurse))
    };
    let mut wrong = Vec::from_iter(module.definitions().map(|(id, _)| id).filter(promises));
    if wrong.is_empty() {
        return;
    }
    let shared = Vec::from_iter(shared);
    let overviews = shared.iter().zip(driver.summaries::<Overview>(module, &shared));
    let may_call_back = overviews.filter(|(_, it)| it.makes_calls).map(|(&id, _)| id).collect();
    let leads_there = leading_to(module, driver, may_call_back, |_| true);
    wrong.retain(|&id| leads_there[id] && driver.may_change(module, id));
    drop_attribute(cx, module, driver, &wrong, AttrKind::NoRecurse);
}
