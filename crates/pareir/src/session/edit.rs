//! Takes in a new version of the module, or of one function, and finds what changed.

use std::sync::{Arc, PoisonError};

use pareir_ir::{Body, Facts, Global, GlobalId, Id, Module, Table};
use pareir_text::Scope;
use rayon::prelude::*;

use super::{FunctionState, Session};
use crate::{Error, ErrorKind, Phase};

/// How a function relates to the one that had its label in the last version of the module.
#[derive(Clone, Copy)]
enum Kinship {
    New,
    Unchanged(GlobalId),
    /// Equal code in another section, which a pipeline may skip.
    Moved(GlobalId),
    Edited(GlobalId),
}

/// How ELF, wasm, 64-bit Mach-O and archives start.
const MACHINE_CODE: [&[u8]; 4] = [b"\x7fELF", b"\0asm", b"\xcf\xfa\xed\xfe", b"!<arch>\n"];

impl Session {
    /// Reads and verifies text or bitcode as the first or the next version of the module. `name` is
    /// for error messages.
    ///
    /// Functions are matched by name with those of the last version. One whose code is the same
    /// keeps its results, even if its source lines, its metadata numbers or the names of its
    /// string constants moved. After an error the session is as it was.
    ///
    /// After very many edits, a load gives back the memory that they left behind, and all
    /// functions are computed anew.
    pub fn load(&mut self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let stopwatch = self.begin(Phase::Read);
        let outcome = self.pool.clone().install(|| match self.successor() {
            Some(mut successor) => {
                successor.read(name, bytes).map(|()| self.hand_over_to(successor))
            }
            None => self.read(name, bytes),
        });
        self.end(stopwatch);
        outcome
    }

    fn read(&mut self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        let module = if pareir_bitcode::is_bitcode(bytes) {
            let damaged = |error| Error::new(ErrorKind::Input, format!("{name}: {error}"));
            pareir_bitcode::read(&self.cx, bytes).map_err(damaged)?
        } else if MACHINE_CODE.iter().any(|magic| bytes.starts_with(magic)) {
            let cause =
                "this is an object file or an archive, not LLVM IR; compile with -emit-llvm";
            return Err(Error::new(ErrorKind::Input, format!("{name}: {cause}")));
        } else {
            pareir_text::read(&self.cx, bytes).map_err(|error| Error::reading(name, error))?
        };
        self.adopt(module);
        Ok(())
    }

    pub(super) fn adopt(&mut self, mut module: Module) {
        let kinships = self.match_functions(&mut module);
        let (scope, has_use_list_orders) =
            rayon::join(|| Scope::new(&self.cx, &module), || has_use_list_orders(&module));
        (self.module, self.scope, self.has_use_list_orders) = (module, scope, has_use_list_orders);

        let mut was_dirty = Table::filled(self.states.len(), false);
        self.dirty.drain(..).for_each(|id| was_dirty[id] = true);
        let fresh = kinships.iter().map(|_| FunctionState::default()).collect();
        let mut old_states = std::mem::replace(&mut self.states, fresh);
        self.definition_count = kinships.iter().flatten().count();
        self.is_optimized = false;

        for (index, kinship) in kinships.into_iter().enumerate() {
            let (id, Some(kinship)) = (GlobalId::from_index(index), kinship) else { continue };
            if let Kinship::Unchanged(old) | Kinship::Moved(old) | Kinship::Edited(old) = kinship {
                self.states[id] = std::mem::take(&mut old_states[old]);
            }
            match kinship {
                Kinship::Unchanged(old) if !was_dirty[old] => {}
                Kinship::Edited(_) => self.body_changed(id),
                Kinship::New => {
                    self.growth.add_function(self.definition(id).body.inst_count());
                    self.dirty.push(id);
                }
                _ => self.dirty.push(id),
            }
        }
    }

    /// One entry for each symbol; `None` unless it is a defined function.
    fn match_functions(&self, module: &mut Module) -> Vec<Option<Kinship>> {
        let globals: Vec<&mut Global> = module.globals.values_mut().collect();
        let kinships = globals.into_par_iter().map(|global| {
            let old = self.scope.symbol(global.label);
            self.compare(old, global)
        });
        kinships.collect()
    }

    /// Also makes an equal body share the old one, which the database is holding on to.
    fn compare(&self, old: Option<GlobalId>, global: &mut Global) -> Option<Kinship> {
        let section = global.section;
        let body = &mut global.definition_mut()?.body;
        let Some(old) = old.filter(|&old| self.module.globals[old].definition().is_some()) else {
            return Some(Kinship::New);
        };
        if *body != self.definition(old).body {
            return Some(Kinship::Edited(old));
        }
        *body = self.definition(old).body.clone();
        let stayed = section == self.module.globals[old].section;
        Some(if stayed { Kinship::Unchanged(old) } else { Kinship::Moved(old) })
    }

    /// Replaces one function of the module. `text` is a single `define` with the name and the
    /// type that the function has; it can use the module's symbols, types, attribute groups and
    /// metadata. After an error the session is as it was.
    ///
    /// The time taken depends on `text` alone, unless the function's attributes, linkage or
    /// alignment change or the module has `uselistorder` directives: those take one search of the
    /// module.
    pub fn replace_function(&mut self, text: &str) -> Result<(), Error> {
        let stopwatch = self.begin(Phase::Read);
        let outcome = self.pool.clone().install(|| {
            let (id, global) =
                pareir_text::read_function(&self.cx, &self.module, &self.scope, text.as_bytes())?;
            self.install(id, global);
            Ok(())
        });
        self.end(stopwatch);
        outcome.map_err(|error| Error::reading("<function>", error))
    }

    fn install(&mut self, id: GlobalId, mut global: Global) {
        let kinship = self.compare(Some(id), &mut global).expect("a `define` has a body");
        self.has_use_list_orders |= orders_uses(&global);
        self.is_optimized = false;

        // Both what the old body used and what the new one uses have other use lists now.
        self.forget_stale_records(id);
        let facts = global.facts(&self.cx);
        let old = std::mem::replace(&mut self.module.globals[id], global);
        self.forget_stale_records(id);

        match kinship {
            Kinship::Unchanged(_) => {}
            Kinship::Moved(_) => self.dirty.push(id),
            Kinship::Edited(_) => self.body_changed(id),
            Kinship::New => {
                self.definition_count += 1;
                self.dirty.push(id);
            }
        }
        if facts != old.facts(&self.cx) {
            self.tell_users(id, facts);
        }
    }

    fn forget_stale_records(&mut self, id: GlobalId) {
        // Finding out that there are no orders would take time in proportion to the module.
        if self.has_use_list_orders {
            self.module.forget_stale_records(&self.cx, &[id]);
        }
        self.module.summary.clear();
    }

    /// Gives the bodies that use `symbol` its new facts.
    fn tell_users(&mut self, symbol: GlobalId, facts: Facts) {
        let users = symbols(&self.module).filter_map(|id| {
            let definition = self.module.globals[id].definition()?;
            let (slot, _) = definition.bindings.globals.iter().find(|it| *it.1 == Some(symbol))?;
            (definition.body.global_slots()[slot] != facts).then(|| {
                let mut body = Body::clone(&definition.body);
                body.set_facts(slot, facts);
                (id, Arc::new(body))
            })
        });
        for (id, body) in users.collect::<Vec<_>>() {
            self.module.globals[id].definition_mut().expect("a user has a body").body = body;
            self.body_changed(id);
        }
    }

    fn body_changed(&mut self, id: GlobalId) {
        self.growth.add_function(self.definition(id).body.inst_count());
        if let Some(&input) = self.states[id].input.get() {
            let body = self.definition(id).body.clone();
            input.edit(self.db.get_mut().unwrap_or_else(PoisonError::into_inner), body);
        }
        self.dirty.push(id);
    }
}

fn symbols(module: &Module) -> impl ParallelIterator<Item = GlobalId> + use<> {
    (0..module.globals.len()).into_par_iter().map(GlobalId::from_index)
}

fn has_use_list_orders(module: &Module) -> bool {
    !module.use_list_orders.is_empty() || symbols(module).any(|id| orders_uses(&module.globals[id]))
}

fn orders_uses(global: &Global) -> bool {
    global.definition().is_some_and(|definition| !definition.bindings.use_list_orders.is_empty())
}
