//! Runs a pass from outside this crate, on views of the module as it stands.

use std::sync::{Arc, OnceLock};

use pareir_db::Query;
use pareir_ir::{Body, GlobalId, Module, Table};
use pareir_passes::Driver;
use rayon::prelude::*;

use super::{StageDriver, Staged};
use crate::session::faults::contain_panic;
use crate::view::Function;
use crate::{Edits, Error, ErrorKind, Session};

/// The new body, if the pass changed it.
type Outcome = Result<Option<Arc<Body>>, Error>;

impl StageDriver<'_> {
    pub(super) fn run_own_pass(&mut self, module: &mut Module, index: usize) -> Result<(), Error> {
        let mut ids = Vec::from_iter(module.definitions().map(|(id, _)| id));
        ids.retain(|&id| <dyn Driver>::may_change(self, module, id));
        let mut inputs = Table::from_iter(module.globals.iter().map(|_| OnceLock::new()));
        for (&id, (_, input)) in ids.iter().zip(self.functions(module, &ids)) {
            inputs[id] = input.into();
        }

        let (scope, remarks) = (OnceLock::new(), Vec::new());
        let shown = std::mem::replace(module, Module::new(module.target));
        self.session.staged = Some(Staged { module: shown, scope, inputs, remarks });
        let session = &*self.session;
        let outcomes: Vec<Outcome> =
            ids.par_iter().map(|&id| session.own_pass_on(index, id)).collect();
        *module = self.session.staged.take().expect("it was just set").module;

        let mut changed = Vec::new();
        for (id, outcome) in ids.into_iter().zip(outcomes) {
            let is_allowed = |_: &_| self.session.allows(self.pass, [module.globals[id].label]);
            changed.extend(outcome?.filter(is_allowed).map(|body| (id, body)));
        }
        <dyn Driver>::install(self, module, changed);
        Ok(())
    }
}

impl Session {
    fn own_pass_on(&self, index: usize, id: GlobalId) -> Outcome {
        self.check_cancelled()?;
        let (pass, function) = (&self.pipeline.own_passes()[index].0, Function::new(self, id));
        let run = || -> Outcome {
            function.record(Query::OwnPass);
            let mut edits = Edits::new(&function);
            pass.run(&function, &mut edits);
            let Some(body) = edits.finish() else { return Ok(None) };
            pareir_ir::verify(&self.cx, &body).map_err(|fault| {
                let message =
                    format!("`{function:?}` is invalid after `{}`: {}", pass.name(), fault.message);
                Error::new(ErrorKind::Pass, message)
            })?;
            Ok(Some(Arc::new(body)))
        };
        contain_panic(pass.name(), Some((&self.cx, function.label())), || {
            (*self.own_passes.get_or_compute(index, &function, run)).clone()
        })?
    }
}
