//! Shared code can be active twice where none of its copies was. LLVM takes a local function for
//! `norecurse` if all its callers are, so the functions that lead to such code must not say it.

use pareir_analysis::Analyses;
use pareir_ir::*;

use super::drop_attribute;
use crate::{Driver, Summary};

struct Calls {
    callees: Vec<GlobalSlot>,
    /// Whether it calls anything but intrinsics.
    may_call_back: bool,
}

impl Summary for Calls {
    fn of(cx: &Context, body: &Body, _: &dyn Analyses) -> Self {
        let is_call = |&inst: &Inst| {
            body.inst(inst).op.call().is_some() && body.intrinsic(cx, inst).is_none()
        };
        let calls = || body.all_insts().filter(is_call);
        let callees = calls().filter_map(|inst| body.symbol(cx, body.operands(inst)[0]));
        Self { callees: callees.collect(), may_call_back: calls().next().is_some() }
    }
}

/// `shared` are the functions that now do the work of several.
pub(crate) fn allow_recursion(
    cx: &Context,
    module: &mut Module,
    driver: &mut dyn Driver,
    shared: impl IntoIterator<Item = GlobalId>,
) {
    let mut pending = Vec::from_iter(shared);
    let ids: Vec<GlobalId> = module.definitions().map(|(id, _)| id).collect();
    let promises = |id: GlobalId| {
        let function = module.globals[id].function();
        function.is_some_and(|it| cx[it.signature].function.has(cx, AttrKind::NoRecurse))
    };
    if pending.is_empty() || !ids.iter().any(|&id| promises(id)) {
        return;
    }
    let summaries = driver.summaries::<Calls>(module, &ids);
    let (mut edges, mut may_call_back) = (Vec::new(), Table::filled(module.globals.len(), false));
    for ((caller, definition), calls) in module.definitions().zip(summaries) {
        let callees = calls.callees.iter().filter_map(|&slot| definition.bindings.global(slot));
        edges.extend(callees.map(|callee| (callee, caller)));
        may_call_back[caller] = calls.may_call_back;
    }

    let callers: Lists<GlobalId, GlobalId> = Lists::group(module.globals.len(), &edges);
    let mut leads_there = Table::filled(module.globals.len(), false);
    pending.retain(|&id| may_call_back[id]);
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut leads_there[id], true) {
            pending.extend(&callers[id]);
        }
    }
    let wrong = ids.into_iter().filter(|&id| leads_there[id] && promises(id));
    let wrong: Vec<_> = wrong.filter(|&id| driver.may_change(module, id)).collect();
    drop_attribute(cx, module, driver, &wrong, AttrKind::NoRecurse);
}
