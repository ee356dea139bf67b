//! Checks the module that a stage left.

use pareir_db as db;
use pareir_ir::{ConstKind, Context, Definition, GlobalId, Module};

use super::StageDriver;
use crate::{Error, ErrorKind};

impl StageDriver<'_> {
    pub(super) fn verify(&mut self, module: &Module) -> Result<(), Error> {
        let ids: Vec<GlobalId> = module.definitions().map(|(id, _)| id).collect();
        let inputs = self.functions(module, &ids);
        let verdicts = self.query(&inputs, |db, it| db::verify(db, db::original(db, it)).clone());

        let cx = &*self.session.cx;
        let name = |id: GlobalId| module.globals[id].label.text(cx);
        let faults = ids.iter().zip(verdicts);
        let mut faults = faults.filter_map(|(&id, it)| Some((id, it.err()?.message.to_string())));
        let mut dangling = module.symbols().filter_map(|(id, _)| {
            let erased = name(erased_symbol_in(cx, module, id)?);
            Some((id, format!("it uses `@{erased}`, which was erased")))
        });
        let Some((id, fault)) = faults.next().or_else(|| dangling.next()) else { return Ok(()) };
        let message = format!("`@{}` is invalid after `{}`: {fault}", name(id), self.pass);
        Err(Error::new(ErrorKind::Pass, message))
    }
}

/// A body's verifier sees only slots. Debug information may mention what is gone.
fn erased_symbol_in(cx: &Context, module: &Module, user: GlobalId) -> Option<GlobalId> {
    let is_erased = |id: &GlobalId| module.erased.contains(id);
    let mut used = module.references(cx, user);
    if let Some(Definition { body, bindings }) = module.globals[user].definition()
        && bindings.globals.values().iter().flatten().any(is_erased)
    {
        let code = body.all_insts().filter(|&inst| !body.inst(inst).op.is_debug());
        for constant in code.flat_map(|inst| body.operands(inst)).filter_map(|it| it.as_const()) {
            cx.walk_constant(constant, &mut |part| {
                if let ConstKind::Slot(slot) = part.kind {
                    used.extend(bindings.global(slot));
                }
            });
        }
    }
    used.into_iter().find(is_erased)
}
