//! Pipelines with module passes.

use pareir::Pipeline;

use crate::{analyses, optimized, output, pipeline};

const MODULE: &str = r#"
@a = private unnamed_addr constant i32 7
@b = private unnamed_addr constant i32 7

define internal ptr @unused() {
  ret ptr @b
}

define ptr @first() nounwind uwtable {
  ret ptr @a
}

define i32 @second() nounwind uwtable {
  %slot = alloca ptr
  store ptr @b, ptr %slot
  %p = load ptr, ptr %slot
  %v = load i32, ptr %p
  %r = add i32 %v, 41
  ret i32 %r
}
"#;

const PASSES: &str = "drop-unwind-tables,merge-constants,sroa,global-dce,verify";

#[test]
fn readers_see_the_result_of_the_last_stage() {
    let session = optimized(MODULE, &pipeline(PASSES));
    assert_eq!(
        Vec::from_iter(session.functions().map(|function| function.name().to_string())),
        ["first", "second"]
    );
    assert!(session.function_text("second").unwrap().contains("load i32, ptr @a"));
    assert!(session.function_text("unused").is_err());
    assert!(
        session
            .remarks()
            .iter()
            .any(|remark| (remark.pass(), remark.function()) == ("global-dce", "unused"))
    );
    let mut text = Vec::new();
    session.write_text(&mut text).unwrap();
    let reread = optimized(&String::from_utf8(text).unwrap(), &pipeline("verify"));
    assert_eq!(analyses(&session), analyses(&reread));
}

#[test]
fn an_edit_reaches_one_function_in_every_stage() {
    let pipeline = pipeline(PASSES);
    let edited = MODULE.replace("41", "42");
    let mut session = optimized(MODULE, &pipeline);
    assert_eq!(session.take_stats().functions_recomputed(), 3);
    session.optimize(&pipeline).unwrap();
    assert_eq!(session.take_stats().functions_recomputed(), 0);

    session.load("test.ll", edited.as_bytes()).unwrap();
    assert!(session.function_text("unused").is_ok());
    session.optimize(&pipeline).unwrap();
    assert_eq!(Vec::from_iter(session.take_stats().queries_by_function().into_keys()), ["second"]);
    assert_eq!(output(&session), output(&optimized(&edited, &pipeline)));
}

#[test]
fn skipped_symbols_stay() {
    let session = optimized(MODULE, &Pipeline::smallest().skip("unused").unwrap());
    assert!(session.function_text("unused").is_ok());
}
