//! Turns a bug in a pass into an error that says where it is.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::LazyLock;

use pareir_ir::{Context, Label, Module};

use crate::query::panic_message;
use crate::{Error, ErrorKind};

/// Salsa stores nothing for a query that panicked, so the database stays sound.
pub(super) fn contain_panic<T>(
    pass: &str,
    function: Option<(&Context, Label)>,
    run: impl FnOnce() -> T,
) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(run)).map_err(|payload| {
        if let Some(error) = payload.downcast_ref::<Error>() {
            return error.clone();
        }
        let cause = panic_message(&*payload);
        let cause = cause.unwrap_or("an analysis panicked on another thread");
        let place = function.map(|(cx, label)| format!(" on `@{}`", label.text(cx)));
        Error::new(
            ErrorKind::Pass,
            format!("`{pass}` panicked{}: {cause}", place.unwrap_or_default()),
        )
    })
}

/// Leaves a module pass, which expects no errors, for the [`contain_panic`] around it.
pub(super) fn abandon_pass(error: Error) -> ! {
    resume_unwind(Box::new(error))
}

/// No correct pass fails, so tests ask a debug build for a fault with `PAREIR_TEST_FAULT=PASS:STEP`.
fn is_planted(pass: &str, step: &str) -> bool {
    static FAULT: LazyLock<String> =
        LazyLock::new(|| std::env::var("PAREIR_TEST_FAULT").unwrap_or_default());
    cfg!(debug_assertions) && FAULT.split_once(':') == Some((pass, step))
}

pub(crate) fn panic_if_planted(pass: &str, step: &str) {
    assert!(!is_planted(pass, step), "a planted fault");
}

/// Leaves code that uses erased symbols.
pub(super) fn damage_if_planted(cx: &Context, module: &mut Module, pass: &str) {
    if is_planted(pass, "result") {
        let declarations = module.symbols().filter(|(_, global)| !global.is_definition());
        let declarations = Vec::from_iter(declarations.map(|(id, _)| id));
        module.edit(cx, |editor| editor.erase_symbols(&declarations));
    }
}
