//! Runs `localize` for the search, and takes it back where the search found nothing.
//!
//! Repeating a GEP makes more code look alike, but it can cost a few bytes of its own.

use std::sync::Arc;

use pareir_ir::{Definition, GlobalId, ModuleEditor, Value};

use crate::{Driver, Pass};

/// The functions that `localize` changed.
pub(super) struct Localized {
    functions: Vec<Change>,
}

struct Change {
    id: GlobalId,
    before: Definition,
    after: Definition,
}

impl Localized {
    pub(super) fn run(module: &mut ModuleEditor, driver: &dyn Driver) -> Self {
        let originals: Vec<(GlobalId, Definition)> =
            module.definitions().map(|(id, definition)| (id, definition.clone())).collect();
        let Ok(Pass::Function(localize)) = Pass::parse("localize", &[]) else {
            unreachable!("the table has that function pass");
        };
        driver.run_pass(module, &localize);
        let changes = originals.into_iter().filter_map(|(id, before)| {
            let after = module.globals[id].definition()?;
            let is_changed = !Arc::ptr_eq(&before.body, &after.body);
            is_changed.then(|| Change { id, before, after: after.clone() })
        });
        Self { functions: changes.collect() }
    }

    /// Gives each function from which nothing was outlined its old body back.
    pub(super) fn undo_where_unused(self, module: &mut ModuleEditor) {
        for Change { id, mut before, after } in self.functions {
            let definition = module.globals[id].definition().expect("outlining erases nothing");
            if !Arc::ptr_eq(&definition.body, &after.body) {
                continue;
            }
            // The order of a constant's uses also covers functions that did change.
            if !before.bindings.use_list_orders.is_empty() {
                let orders = &mut Arc::make_mut(&mut before.bindings).use_list_orders;
                orders.retain(|order| match order.subject {
                    Value::Inst(_) | Value::Param(_) => true,
                    Value::Block(block) => before.body.block(block).address.is_none(),
                    Value::Const(_) | Value::Metadata(_) => false,
                });
            }
            module.replace_definition(id, before);
        }
    }
}
