//! Shared code can be active twice where none of its copies was. LLVM takes a local function for
//! `norecurse` if all its callers are, so the functions that lead to such code must not say it.

use pareir_analysis::Overview;
use pareir_ir::{AttrKind, Context, GlobalId, ModuleEditor};

use crate::Driver;

/// `shared` are the functions that now do the work of several.
pub(crate) fn allow_recursion(
    cx: &Context,
    module: &mut ModuleEditor,
    driver: &dyn Driver,
    shared: impl IntoIterator<Item = GlobalId>,
) {
    let says_norecurse = |id: &GlobalId| {
        let function = module.globals[*id].function().expect("it has a body");
        cx[function.signature].function.has(cx, AttrKind::NoRecurse)
    };
    let functions = module.definitions().map(|(id, _)| id);
    let mut promising = Vec::from_iter(functions.filter(says_norecurse));
    if promising.is_empty() {
        return;
    }

    let shared = Vec::from_iter(shared);
    let overviews = shared.iter().zip(driver.summaries::<Overview>(module, &shared));
    let may_call_back = overviews.filter(|(_, overview)| overview.makes_calls);
    let may_call_back = Vec::from_iter(may_call_back.map(|(&id, _)| id));
    if may_call_back.is_empty() {
        return;
    }

    let graph = driver.call_graph(module, &driver.overviews(module));
    let leads_there = graph.leading_to(may_call_back, |_| true);
    promising.retain(|&id| leads_there[id] && driver.may_change(module, id));
    module.set_attributes(&promising, |attributes| {
        attributes.filtered(cx, |attribute| attribute.kind() != Some(AttrKind::NoRecurse))
    });
}
