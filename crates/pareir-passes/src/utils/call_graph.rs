//! Following direct calls backwards.

use pareir_analysis::Overview;
use pareir_ir::{GlobalId, Lists, Module, Table};

use crate::Driver;

/// Marks `targets`, and the callers of each marked function that `is_followed`.
pub(crate) fn leading_to(
    module: &Module,
    driver: &dyn Driver,
    mut targets: Vec<GlobalId>,
    is_followed: impl Fn(GlobalId) -> bool,
) -> Table<GlobalId, bool> {
    let mut is_marked = Table::filled(module.globals.len(), false);
    if targets.is_empty() {
        return is_marked;
    }
    let ids = Vec::from_iter(module.definitions().map(|(id, _)| id));
    let (overviews, mut edges) = (driver.summaries::<Overview>(module, &ids), Vec::new());
    for ((caller, definition), overview) in module.definitions().zip(overviews) {
        let callees = overview.symbols(&definition.bindings).filter(|(_, it)| it.is_called);
        edges.extend(callees.map(|(callee, _)| (callee, caller)));
    }
    let callers: Lists<GlobalId, GlobalId> = Lists::group(module.globals.len(), &edges);
    while let Some(id) = targets.pop() {
        if !std::mem::replace(&mut is_marked[id], true) && is_followed(id) {
            targets.extend(&callers[id]);
        }
    }
    is_marked
}
