//! Faults that no correct pass shows, so a body is damaged behind the reader's back.

use std::sync::Arc;

use pareir_ir::{Body, Context, Editor, Use, Value};

use crate::{ErrorKind, Pipeline, Session};

fn function(name: &str) -> String {
    format!(
        "define ptr @{name}(ptr %p, i64 %i) {{
           %a = getelementptr i8, ptr %p, i64 %i
           %b = getelementptr i8, ptr %p, i64 %i
           store ptr %a, ptr %b
           store ptr @variable, ptr %p
           ret ptr %p
         }}"
    )
}

/// Checks how the error begins, that it lasts as long as the damage, and that the session recovers.
#[track_caller]
fn check(pipeline: Pipeline, damage: fn(&Context, &Body) -> Body, error: &str) {
    let mut session = Session::with_threads(2).unwrap();
    let module = format!("@variable = global i8 0 {} {}", function("sound"), function("broken"));
    session.load("test.ll", module.as_bytes()).unwrap();
    let cx = &session.engine.cx;
    let snapshot = &mut session.input.snapshot;
    let id = snapshot.find_definition(cx, "broken").unwrap();
    let body = &mut snapshot.module.globals[id].definition_mut().unwrap().body;
    *body = Arc::new(damage(cx, body));

    let input = session.function_text("sound").unwrap();
    for _ in 0..2 {
        let failure = session.optimize(&pipeline).unwrap_err();
        assert_eq!(failure.kind(), ErrorKind::Pass);
        assert!(failure.message().starts_with(error), "{failure}");
        assert_eq!(session.function_text("sound").unwrap(), input);
    }
    session.replace_function(&function("broken")).unwrap();
    session.optimize(&pipeline).unwrap();
    assert_ne!(session.function_text("sound").unwrap(), input);
}

#[test]
fn a_panic_names_the_function_and_the_pass() {
    let body_of_a_variable =
        |_: &Context, body: &Body| body.with_own_facts(body.global_slots().values()[0]);
    let error = "`common-gep` panicked on `@broken`: a body belongs to a function";
    check("common-gep".parse().unwrap(), body_of_a_variable, error);
    check("global-dce,common-gep".parse().unwrap(), body_of_a_variable, error);
}

#[test]
fn verify_names_the_function_and_the_pass() {
    let return_an_integer = |cx: &Context, body: &Body| {
        let mut editor = Editor::new(cx, body);
        editor.set_operand(Use { user: body.terminator(body.entry()), index: 0 }, Value::Param(1));
        editor.finish().unwrap()
    };
    let error = "`@broken` is invalid after `common-gep`: ";
    check("common-gep,verify".parse().unwrap(), return_an_integer, error);
    check("common-gep".parse::<Pipeline>().unwrap().verify_each(true), return_an_integer, error);
    check("global-dce,common-gep,verify".parse().unwrap(), return_an_integer, error);
    // A pipeline with a module pass needs no `verify`, and still names the first pass at fault.
    check("global-dce,common-gep,tidy".parse().unwrap(), return_an_integer, error);
}
