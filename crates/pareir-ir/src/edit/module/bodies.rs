//! Gives functions new bodies.

use std::sync::Arc;

use super::{ModuleEditor, SymbolChange};
use crate::{Body, Definition, GlobalId, Id, Module};

impl ModuleEditor<'_> {
    /// Installs bodies that were made from the present ones, and binds the slots that they added.
    /// A callee that a body names and the module lacks is declared.
    pub fn replace_bodies(&mut self, bodies: Vec<(GlobalId, Arc<Body>)>) {
        let functions = Vec::from_iter(bodies.iter().map(|&(id, _)| id));
        let old_symbols = self.globals.len();
        self.module.install_bodies(self.cx, bodies);
        self.module.bind_new_slots(self.cx, &functions);
        self.log.extend(functions.into_iter().map(SymbolChange::Changed));
        self.log_symbols_from(old_symbols);
    }

    /// Binds the slots that the function's next body adds, for symbols that no name can find.
    /// [`Self::replace_bodies`] must bring that body before facts are refreshed.
    pub fn bind_next_slots(&mut self, id: GlobalId, symbols: &[GlobalId]) {
        let bindings = Arc::make_mut(&mut self.definition_mut(id).bindings);
        for &symbol in symbols {
            bindings.globals.push(Some(symbol));
        }
    }

    /// Gives a function a body with bindings of its own. The body gets the facts of the function.
    pub fn replace_definition(&mut self, id: GlobalId, mut definition: Definition) {
        definition.set_own_facts(self.globals[id].facts(self.cx));
        *self.definition_mut(id) = definition;
        self.log.push(SymbolChange::Changed(id));
    }

    /// Lends the module to the engine, for `run` to take every function through function passes.
    /// Those replace bodies and declare callees, and must change no symbol's facts.
    pub fn run_function_passes<T>(&mut self, run: impl FnOnce(&mut Module) -> T) -> T {
        self.refresh_facts();
        let old_symbols = self.globals.len();
        let old_bodies: Vec<(GlobalId, Arc<Body>)> =
            self.definitions().map(|(id, definition)| (id, definition.body.clone())).collect();
        let answer = run(self.module);
        for (id, old_body) in old_bodies {
            if !Arc::ptr_eq(&old_body, &self.definition_mut(id).body) {
                self.log.push(SymbolChange::Changed(id));
            }
        }
        self.log_symbols_from(old_symbols);
        answer
    }

    /// Drops every `uselistorder` directive, for a pass after which whole bodies are gone, with
    /// their uses of anything.
    pub fn forget_use_list_orders(&mut self) {
        self.module.use_list_orders.clear();
        self.retain_use_list_orders(|_| false);
    }

    pub(super) fn definition_mut(&mut self, id: GlobalId) -> &mut Definition {
        self.module.globals[id].definition_mut().expect("the symbol is a defined function")
    }

    fn log_symbols_from(&mut self, first_new: usize) {
        let added = (first_new..self.globals.len()).map(GlobalId::from_index);
        self.log.extend(added.map(SymbolChange::Added));
    }
}
