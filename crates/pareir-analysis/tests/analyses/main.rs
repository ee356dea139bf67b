//! Tests of the analyses, in one binary.

mod aliases;
mod blocks;
mod call_graph;
mod costs;
mod gep_classes;
mod naive_twins;
mod random_loops;

use pareir_ir::{Body, Context, Definition};
use pareir_text::{FunctionPrinter, Scope};

/// Calls `inspect` on the first function that `text` defines.
fn with_function<Answer>(
    cx: &Context,
    text: &str,
    inspect: impl FnOnce(&Body, &FunctionPrinter) -> Answer,
) -> Answer {
    let module = pareir_text::read(cx, text.as_bytes()).unwrap_or_else(|error| panic!("{error}"));
    let (id, Definition { body, .. }) = module.definitions().next().unwrap();
    inspect(body, &FunctionPrinter::new(cx, &module, &Scope::new(cx, &module), id, body))
}
