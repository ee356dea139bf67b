//! Tests of the IR through its public interface, on modules read from text.

mod data_layout;
mod digests;
mod editor;
mod editor_rollback;
mod locations;
mod module_editor;
mod module_verifier;
mod named_types;
mod shapes;
mod targets;
mod verifier;

use std::path::PathBuf;

use pareir_ir::{Body, Context, Editor, Module, Value};
use pareir_text::{FunctionPrinter, Scope};

/// A module, and the context that it was read into.
struct Fixture {
    cx: Context,
    module: Module,
}

impl Fixture {
    fn new(text: &str) -> Self {
        let cx = Context::default();
        let module = read(&cx, text);
        Self { cx, module }
    }

    /// The first function's body.
    fn body(&self) -> &Body {
        let (_, definition) =
            self.module.definitions().next().expect("the module defines a function");
        &definition.body
    }

    /// The text of `body`, which must have been made from the first function's body.
    fn print(&self, body: &Body) -> String {
        let cx = &self.cx;
        let module = &self.module;
        let (id, _) = module.definitions().next().expect("the module defines a function");
        let text = FunctionPrinter::new(cx, module, &Scope::new(cx, module), id, body).function();
        format!("{}\n", text.trim())
    }
}

fn read(cx: &Context, text: &str) -> Module {
    pareir_text::read(cx, text.as_bytes()).unwrap_or_else(|error| panic!("{error}"))
}

fn test_data(path: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "../../test-data", path].iter().collect()
}

/// Every parameter, result and block.
fn local_values(editor: &Editor) -> Vec<Value> {
    let params = (0..editor.params().len() as u32).map(Value::Param);
    let insts = editor.blocks().flat_map(|block| editor.insts(block)).map(Value::Inst);
    params.chain(insts).chain(editor.blocks().map(Value::Block)).collect()
}
