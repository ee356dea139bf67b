//! Runs `common-gep` on seeded random functions, and interprets them before and after.

mod generator;
mod interpreter;

use pareir_ir::{Body, Context};
use pareir_text::{FunctionPrinter, Scope};

use self::generator::Dialect;
use crate::{pipeline, read, run};

const PIPELINES: &[&str] =
    &["common-gep", "common-gep<no-separate-constants>", "common-gep<no-speculate>"];

fn check(dialect: Dialect) {
    let cx = &Context::default();
    let mut compared = 0;
    for seed in 0..1000 {
        let text = generator::module(seed, dialect);
        let passes = pipeline(PIPELINES[seed as usize % PIPELINES.len()]);
        let optimize = |text: &str| {
            let module = read(cx, "a random module", text);
            let (id, definition) = module.definitions().next().unwrap();
            let before = Body::clone(&definition.body);
            let after = run(cx, &passes, &before).body.unwrap_or_else(|| before.clone());
            let scope = Scope::new(cx, &module);
            let printed = FunctionPrinter::new(cx, &module, &scope, id, &after).function();
            (before, after, printed)
        };
        let (before, after, printed) = optimize(&text);
        let story = format!("seed {seed}:\n{text}\nbecame\n{printed}");

        let (_, _, without_debug) = optimize(&strip_debug_uses(&text));
        assert_eq!(strip_debug_uses(&printed), strip_debug_uses(&without_debug), "{story}");

        for input in 0..12 {
            let old = interpreter::trace(cx, &before, input);
            let new = interpreter::trace(cx, &after, input);
            assert_eq!(old.len(), new.len(), "{story}");
            for (old, new) in old.iter().zip(&new).filter(|(old, _)| old.value.is_some()) {
                let is_lost_variable = new.is_debug && new.value.is_none();
                assert!(
                    old == new || is_lost_variable,
                    "{old:?} is {new:?} on input {input}, {story}"
                );
                compared += 1;
            }
        }
    }
    assert!(compared > 20_000, "only {compared} addresses were not poison");
}

fn strip_debug_uses(text: &str) -> String {
    text.lines().filter(|line| !line.contains("#dbg_value")).flat_map(|line| [line, "\n"]).collect()
}

#[test]
fn opaque_pointers() {
    check(Dialect::Opaque);
}

#[test]
fn typed_pointers() {
    check(Dialect::Typed);
}
