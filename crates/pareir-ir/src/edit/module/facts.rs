//! Keeps the facts in bodies equal to those of the symbols.

use std::sync::Arc;

use super::ModuleEditor;
use crate::{Definition, Facts, GlobalId, Table};

impl ModuleEditor<'_> {
    /// Updates every body that knows outdated facts, and copies no other. A pass needs to call
    /// this only if it goes on to read bodies after it has changed symbols.
    pub fn refresh_facts(&mut self) {
        if self.outdated.is_empty() {
            return;
        }
        let mut new_facts = Table::filled(self.globals.len(), None);
        for id in std::mem::take(&mut self.outdated) {
            if new_facts[id].is_none() && !self.erased.contains(&id) {
                new_facts[id] = Some(self.globals[id].facts(self.cx));
            }
        }
        self.update_symbols(|id, global| {
            global.definition_mut().is_some_and(|definition| definition.refresh(id, &new_facts))
        });
    }
}

impl Definition {
    /// Says whether the body changed.
    pub(super) fn set_own_facts(&mut self, facts: Facts) -> bool {
        let differs = self.body.facts != facts;
        if differs {
            Arc::make_mut(&mut self.body).code.facts = facts;
        }
        differs
    }

    /// Says whether the body, which is that of the function `own`, changed.
    fn refresh(&mut self, own: GlobalId, new_facts: &Table<GlobalId, Option<Facts>>) -> bool {
        let mut has_changed = new_facts[own].is_some_and(|facts| self.set_own_facts(facts));
        for (slot, &symbol) in self.bindings.globals.iter() {
            if let Some(symbol) = symbol
                && let Some(facts) = new_facts[symbol]
                && self.body.global_slots()[slot] != facts
            {
                Arc::make_mut(&mut self.body).set_facts(slot, facts);
                has_changed = true;
            }
        }
        has_changed
    }
}
