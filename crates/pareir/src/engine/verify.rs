//! Checks what passes made.

use std::sync::Arc;

use pareir_db::{self as db, Database, Version};
use pareir_ir::{
    Body, Context, Definition, GlobalId, Id, Module, ModuleFault, VerifyError, verify_module,
};
use pareir_text::{FunctionPrinter, Scope};
use rustc_hash::FxHashSet;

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
            Err(invalid_body(cx, module, id, version.body(db), fault, pass))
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
        if let Some(ModuleFault { symbol, fault }) = first_new_fault(cx, input, module) {
            return Err(invalid_after(cx, module, symbol, passes, &fault.describe(cx, module)));
        }

        let is_changed = |&(id, definition): &(GlobalId, &Definition)| {
            let is_old = id.index() < input.globals.len();
            let original = is_old.then(|| input.globals[id].definition()).flatten();
            // A body that only learned new facts about its symbols is as valid as it was.
            original.is_none_or(|original| {
                !Arc::ptr_eq(&original.body, &definition.body)
                    && !original.body.has_same_code(&definition.body)
            })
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

/// `body` is that of the function `id`, or one that `pass` made from it.
pub(super) fn invalid_body(
    cx: &Context,
    module: &Module,
    id: GlobalId,
    body: &Body,
    fault: &VerifyError,
    pass: &str,
) -> Error {
    let scope = Scope::new(cx, module);
    let instruction = FunctionPrinter::new(cx, module, &scope, id, body).instruction(fault.inst);
    let cause = format!("{}, in `{}`", fault.message, instruction.trim());
    invalid_after(cx, module, id, pass, &cause)
}

pub(super) fn invalid_after(
    cx: &Context,
    module: &Module,
    id: GlobalId,
    passes: &str,
    cause: &str,
) -> Error {
    let name = module.globals[id].label.text(cx);
    Error::new(ErrorKind::Pass, format!("`@{name}` is invalid after `{passes}`: {cause}"))
}

/// The readers accept some modules that LLVM does not, such as one with an alias of a declaration.
/// A fault that `input` already had is not that of a pass.
fn first_new_fault(cx: &Context, input: &Module, module: &Module) -> Option<ModuleFault> {
    let faults = verify_module(cx, module);
    if faults.is_empty() {
        return None;
    }
    let old_faults = FxHashSet::from_iter(verify_module(cx, input));
    faults.into_iter().find(|fault| !old_faults.contains(fault))
}
