//! Makes local the definitions that nothing outside the module can name.

use pareir_ir::{Context, Global, Module};

pub fn internalize(_: &Context, _: &mut Module, _is_exported: impl Fn(&Global) -> bool) {
    todo!()
}
