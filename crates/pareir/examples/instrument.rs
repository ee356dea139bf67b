//! Has each function call `void CALLEE(ptr)` with its own name when it is entered.
//!
//! ```text
//! $ cargo run --example instrument -- lua.bc traced.bc puts_name
//! ```

use std::error::Error;
use std::fs::File;
use std::{env, fs};

use pareir::view::Function;
use pareir::{Edits, Pass, Pipeline, Session};

struct Instrument {
    callee: String,
}

impl Pass for Instrument {
    fn name(&self) -> &'static str {
        "instrument"
    }

    fn run<'f>(&self, function: &'f Function<'f>, edits: &mut Edits<'f>) {
        if function.name() == self.callee {
            return edits.missed(function.entry().terminator(), "Callee", "it would call itself");
        }
        let types = function.module().types();
        let ty = types.function(types.void(), &[types.pointer()], false);
        let callee = edits.declare_function(&self.callee, ty);
        let name = edits.string(&*function.name());
        edits.at_start(function.entry()).call(callee, &[name]);
        edits.count("functions", 1);
    }

    fn is_required(&self) -> bool {
        true
    }

    fn adds_effects(&self) -> bool {
        true
    }

    fn version(&self) -> Option<String> {
        Some(format!("1 {}", self.callee))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(env::args().skip(1));
    let [input, output, callee] = &arguments[..] else { return Err("usage: IN OUT CALLEE".into()) };
    let mut session = Session::new();
    session.load(input, &fs::read(input)?)?;
    session.optimize(&Pipeline::default().then_pass(Instrument { callee: callee.clone() }))?;

    if output.ends_with(".bc") {
        session.write_bitcode(&mut File::create(output)?)?;
    } else {
        session.write_text(&mut File::create(output)?)?;
    }
    eprintln!("{} functions", session.take_stats().counter("instrument", "functions"));
    Ok(())
}

#[test]
fn each_function_but_the_callee_gets_a_call() {
    let module = b"
        define void @trace(ptr %name) { ret void }
        define void @quick() { ret void }
        define void @slow() noinline optnone { ret void }";
    let mut session = Session::new();
    session.load("in.ll", module).unwrap();
    let pass = Instrument { callee: "trace".into() };
    session.optimize(&Pipeline::default().then_pass(pass)).unwrap();

    let traced = |function: Function| {
        let call = function.calls().find(|call| call.callee().unwrap().name() == "trace")?;
        Some(call.arguments().next()?.string()?.into_owned())
    };
    assert_eq!(Vec::from_iter(session.functions().filter_map(traced)), ["quick", "slow"]);
    assert_eq!(session.remarks()[0].function(), "trace");
}
