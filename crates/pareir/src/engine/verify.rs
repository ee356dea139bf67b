//! Checks what passes made.

use std::sync::Arc;

use pareir_db::{self as db, Database, Version};
use pareir_ir::{ConstKind, Context, Definition, GlobalId, Id, Module};
use pareir_text::{FunctionPrinter, Scope};

use super::Run;
use super::faults::contain_panic;
use super::scheduler::Schedule;
use crate::{Error, ErrorKind};

impl Run<'_> {
    /// Checks `version`, which `pass` made of the function `id`.
    pub(super) fn verify_body(
        &self,
        db: &Database,
        module: &Module,
        id: GlobalId,
        version: Version<'_>,
        pass: &str,
    ) -> Result<(), Error> {
        let cx = &*self.engine.cx;
        // Code that the verifier chokes on is the pass's fault too.
        contain_panic(pass, Some((cx, module.globals[id].label)), || {
            let Err(fault) = db::verify(db, version) else { return Ok(()) };
            let scope = Scope::new(cx, module);
            let printer = FunctionPrinter::new(cx, module, &scope, id, version.body(db));
            let instruction = printer.instruction(fault.inst);
            let cause = format!("{}, in `{}`", fault.message, instruction.trim());
            Err(invalid_after(cx, module, id, pass, &cause))
        })?
    }

    /// Checks the symbols of `module`, and each body that `passes` changed from `input`.
    pub(crate) fn verify_changes(
        &self,
        input: &Module,
        module: &Module,
        passes: &str,
    ) -> Result<(), Error> {
        let cx = &*self.engine.cx;
        let _span = tracing::info_span!("pass", name = "verify").entered();
        // Checked first, since a function that uses an erased symbol cannot be printed.
        for (id, _) in module.symbols() {
            if let Some(erased) = erased_symbol_in(cx, module, id) {
                let name = module.globals[erased].label.text(cx);
                let cause = format!("it uses `@{name}`, which was erased");
                return Err(invalid_after(cx, module, id, passes, &cause));
            }
        }

        let is_changed = |&(id, definition): &(GlobalId, &Definition)| {
            let is_old = id.index() < input.globals.len();
            let original = is_old.then(|| input.globals[id].definition()).flatten();
            original.is_none_or(|original| !Arc::ptr_eq(&original.body, &definition.body))
        };
        let (functions, definitions): (Vec<GlobalId>, Vec<&Definition>) =
            module.definitions().filter(is_changed).unzip();
        let verify_one = |db: &Database, position: usize| {
            let version = Version::new(db, &definitions[position].body);
            self.verify_body(db, module, functions[position], version, passes)
        };
        let verdicts =
            self.engine.for_each_function(module, &functions, Schedule::default(), verify_one);
        verdicts.into_iter().collect()
    }
}

fn invalid_after(cx: &Context, module: &Module, id: GlobalId, passes: &str, cause: &str) -> Error {
    let name = module.globals[id].label.text(cx);
    Error::new(ErrorKind::Pass, format!("`@{name}` is invalid after `{passes}`: {cause}"))
}

/// A body's verifier sees only slots. Debug information may mention what is gone.
fn erased_symbol_in(cx: &Context, module: &Module, user: GlobalId) -> Option<GlobalId> {
    let is_erased = |id: &GlobalId| module.erased.contains(id);
    let mut used = module.references(cx, user);
    if let Some(Definition { body, bindings }) = module.globals[user].definition()
        && bindings.globals.values().iter().flatten().any(is_erased)
    {
        let code = body.all_insts().filter(|&inst| !body.inst(inst).op.is_debug());
        let operands = code.flat_map(|inst| body.operands(inst));
        for constant in operands.filter_map(|operand| operand.as_const()) {
            cx.walk_constant(constant, &mut |part| {
                if let ConstKind::Slot(slot) = part.kind {
                    used.extend(bindings.global(slot));
                }
            });
        }
    }
    used.into_iter().find(is_erased)
}
