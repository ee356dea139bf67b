//! Changing the attributes of a function itself.

use std::sync::Arc;

use pareir_ir::{AttrKind, AttrSet, Body, Context, Facts, GlobalId, Module, SignatureData};

use crate::{Driver, Plan};

/// Takes an attribute from these definitions. Their callers keep their old facts, so it must be
/// one that no pass asks a callee for.
pub(crate) fn drop_attribute(
    cx: &Context,
    module: &mut Module,
    driver: &dyn Driver,
    ids: &[GlobalId],
    kind: AttrKind,
) {
    change_attributes(cx, module, driver, ids, |set| {
        set.filtered(cx, |it| it.kind() != Some(kind))
    });
}

/// Like [`drop_attribute`], for any change.
pub(crate) fn change_attributes(
    cx: &Context,
    module: &mut Module,
    driver: &dyn Driver,
    ids: &[GlobalId],
    change: impl Fn(AttrSet) -> AttrSet + Sync,
) {
    let changed = driver.parallel_map(ids, |&id| {
        let mut global = module.globals[id].clone();
        let function = global.function_mut().expect("it has a body");
        let old = &cx[function.signature];
        let new = cx.intern(&SignatureData { function: change(old.function), ..old.clone() });
        function.signature = new;
        (new, global.facts(cx))
    });
    let mut plans: Vec<(GlobalId, Arc<dyn Plan>)> = Vec::new();
    for (&id, (signature, facts)) in ids.iter().zip(changed) {
        module.globals[id].function_mut().expect("it has a body").signature = signature;
        plans.push((id, Arc::new(OwnFacts(facts))));
    }
    driver.rewrite(module, plans);
}

#[derive(PartialEq)]
struct OwnFacts(Facts);

impl Plan for OwnFacts {
    fn apply(&self, _: &Context, body: &Body) -> Body {
        body.with_own_facts(self.0)
    }
}
