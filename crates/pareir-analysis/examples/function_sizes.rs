//! Prints each function of a module: the cost model's bytes for all of it, the bytes for its
//! instructions alone, and its name.

use std::error::Error;

use pareir_analysis::CostModel;
use pareir_ir::Context;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: function_sizes MODULE.ll")?;
    let cx = &Context::default();
    let text = std::fs::read(path)?;
    let module = pareir_text::read(cx, &text).map_err(|error| error.to_string())?;
    for (id, definition) in module.definitions() {
        let body = &definition.body;
        let model = CostModel::for_target(cx, body.target);
        let instructions: u32 = model.instructions(cx, body).values().iter().sum();
        let name = module.globals[id].label.text(cx);
        println!("{} {instructions} {name}", model.function(cx, body));
    }
    Ok(())
}
