//! Pipelines, errors, skipping, statistics and progress.

use std::sync::{Arc, Mutex};

use expect_test::expect;
use pareir::{ErrorKind, Phase, Pipeline, Session};

use crate::{loaded, optimized, output, pipeline, text};

fn redundant(name: &str, section: &str) -> String {
    format!(
        "define void @{name}(ptr %p, i64 %i) {section} {{
           %a = getelementptr i32, ptr %p, i64 %i
           %b = getelementptr i32, ptr %p, i64 %i
           store ptr %a, ptr %b
           ret void
         }}\n"
    )
}

fn geps(session: &Session, name: &str) -> usize {
    session.function_text(name).unwrap().matches("getelementptr").count()
}

#[test]
fn pipelines() {
    let texts = [
        " ",
        "verify",
        "hcommgep",
        "common-gep<>",
        " common-gep < no-hoist ; speculate > , verify ",
        "module(function(loop-mssa(common-gep),loop(verify)) ),verify",
        "nonsense",
        "default<O2>",
        "common-gep<fast>",
        "common-gep<hoist,speculate>",
        "verify<all>",
        "verify,,verify",
        "function(verify",
        "verify)",
        "cgscc(verify)",
    ];
    let lines = texts.map(|text| match text.parse::<Pipeline>() {
        Ok(parsed) => {
            assert_eq!(pipeline(&parsed.to_string()), parsed);
            format!("{text:?} is {:?}\n", parsed.to_string())
        }
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::Pipeline);
            format!("{text:?}: {error}\n")
        }
    });
    expect![[r#"
        " " is ""
        "verify" is "verify"
        "hcommgep" is "common-gep"
        "common-gep<>" is "common-gep"
        " common-gep < no-hoist ; speculate > , verify " is "common-gep<no-hoist;speculate>,verify"
        "module(function(loop-mssa(common-gep),loop(verify)) ),verify" is "common-gep,verify,verify"
        "nonsense": unknown pass `nonsense`; the passes are common-gep, localize, logical-sroa, loop-idiom, lower-atomics, lower-structured, mem2reg, sroa, tidy, conventions, drop-unwind-tables, frame-pointers, global-dce, infer-attributes, merge-constants, merge-functions, outline, propagate-arguments, simplify-globals, verify
        "default<O2>": there is no `default<O2>`; the only level is `default<Oz>`
        "common-gep<fast>": `common-gep` has no option `fast`; it has hoist, speculate, separate-constants, which `no-` turns off
        "common-gep<hoist,speculate>": `common-gep<hoist` must end in `>`; separate options with `;`
        "verify<all>": `verify` has no option `all`
        "verify,,verify": the name of a pass is missing
        "function(verify": a `(` is never closed
        "verify)": a `)` closes nothing
        "cgscc(verify)": `cgscc` cannot hold passes; these can: module, function, loop, loop-mssa
    "#]].assert_eq(&lines.concat());
}

#[test]
fn skipped_functions_stay_as_they_are() {
    let names = ["isr_timer", "not_isr_timer", "boot", "0"];
    let sections = ["", r#"section ".text.hot""#, r#"section ".boot""#, ""];
    let module = String::from_iter(
        names.iter().zip(sections).map(|(name, section)| redundant(name, section)),
    );
    let skipping = pipeline("common-gep").skip("isr_*").unwrap().skip_section(".boot");
    let mut session = optimized(&module, &skipping);
    assert_eq!(names.map(|name| geps(&session, name)), [2, 1, 2, 1]);
    assert_eq!(session.take_stats().functions_recomputed(), 2);

    session.replace_function(&redundant("boot", "")).unwrap();
    session.optimize(&skipping).unwrap();
    assert_eq!(geps(&session, "boot"), 1);
    assert_eq!(skipping.skip("[").unwrap_err().kind(), ErrorKind::Pipeline);
}

#[test]
fn patterns_match_demangled_names() {
    let cpp = ["_ZN2ns5Flash5eraseEi", "_ZN2ns5Flash5writeIiEEvT_", "_ZN2ns5Timer4tickEv"];
    let rust = [
        "_ZN8my_crate5flash5erase17h0123456789abcdefE",
        "_RNvMNtCs1234_8my_crate5flashNtB2_5Flash5write",
        "_RNvNtCs1234_8my_crate5timer4tick",
    ];
    let module = String::from_iter(cpp.iter().chain(&rust).map(|name| redundant(name, "")));
    let skipping = |pattern| optimized(&module, &pipeline("common-gep").skip(pattern).unwrap());

    for (pattern, names, expected) in [
        ("ns::Flash::*", cpp, [2, 2, 1]),
        ("ns::Flash::erase", cpp, [2, 1, 1]),
        ("ns::Timer::tick()", cpp, [1, 1, 2]),
        ("_ZN2ns5Timer*", cpp, [1, 1, 2]),
        ("my_crate::flash::*", rust, [2, 2, 1]),
    ] {
        let session = skipping(pattern);
        assert_eq!(names.map(|name| geps(&session, name)), expected, "{pattern}");
    }
}

#[test]
fn an_annotation_skips_a_function_for_as_long_as_it_is_there() {
    let annotated = |name: &str| {
        let table = format!(
            r#"@text = private constant [12 x i8] c"pareir:skip\00", section "llvm.metadata"
               @llvm.global.annotations = appending global [1 x {{ ptr, ptr }}]
                 [{{ ptr, ptr }} {{ ptr @{name}, ptr @text }}], section "llvm.metadata"
            "#
        );
        table + &redundant("f", "") + &redundant("g", "")
    };
    let mut session = optimized(&annotated("f"), &pipeline("common-gep"));
    assert_eq!(["f", "g"].map(|name| geps(&session, name)), [2, 1]);

    session.load("test.ll", annotated("g").as_bytes()).unwrap();
    session.optimize(&pipeline("common-gep")).unwrap();
    assert_eq!(["f", "g"].map(|name| geps(&session, name)), [1, 2]);
}

#[test]
fn an_edit_shows_the_input_until_the_next_optimize() {
    let module = redundant("f", "") + &redundant("g", "");
    let mut session = optimized(&module, &pipeline("common-gep"));
    session.replace_function(&redundant("g", "")).unwrap();
    assert_eq!(output(&session), output(&loaded(&module)));
}

#[test]
fn a_failed_request_changes_nothing() {
    let module = redundant("f", "") + "declare void @declared()\n@variable = global i8 0";
    let mut session = optimized(&module, &pipeline("common-gep"));
    let before = output(&session);
    let errors = [
        session.load("next.ll", b"define void @f() {\n  ret i8 %missing\n}").unwrap_err(),
        session.replace_function("define i8 @f() { ret i8 0 }").unwrap_err(),
        session.replace_function("define void @g() { ret void }").unwrap_err(),
        session.function_text("g").unwrap_err(),
        session.function_text("declared").unwrap_err(),
        session.function("variable").unwrap_err(),
    ];
    expect![[r#"
        Input: next.ll:2:10: `%missing` is not defined
        Input: <function>:1:1: a replacement must keep the symbol's type, `void (ptr, i64)`
        Input: <function>:1:13: `@g` is not defined
        NotFound: `@g` is not in the module
        NotFound: `@declared` is only declared
        NotFound: `@variable` is not a function
    "#]]
    .assert_eq(&errors.map(|error| format!("{:?}: {error}\n", error.kind())).concat());
    assert_eq!(output(&session), before);
}

#[test]
fn a_replaced_function_outdates_use_list_orders() {
    let module = "
        @g = global i8 0
        define void @f() {
          store i8 1, ptr @g
          store i8 2, ptr @g
          ret void
        }
        define void @other() { ret void }
        uselistorder ptr @g, { 1, 0 }";
    assert!(text(&loaded(module)).contains("uselistorder"));
    for edit in ["@f() { ret void }", "@other() { store i8 3, ptr @g ret void }"] {
        let mut session = loaded(module);
        session.replace_function(&format!("define void {edit}")).unwrap();
        assert!(!text(&session).contains("uselistorder"));
    }
}

#[test]
fn verifying_alone_runs_no_query() {
    let stats = optimized(&redundant("f", ""), &pipeline("verify")).take_stats();
    assert_eq!((stats.functions_total(), stats.functions_recomputed()), (1, 0));
}

#[test]
fn one_thread_does_all_the_work_and_reports_it() {
    let module = String::from_iter((0..3000).map(|number| redundant(&format!("f{number}"), "")));
    let reports = Arc::new(Mutex::new(Vec::new()));
    let mut session = Session::with_threads(1).unwrap();
    let sink = reports.clone();
    session.on_progress(move |progress| {
        sink.lock().unwrap().push((progress, std::thread::current().id()))
    });
    session.load("test.ll", module.as_bytes()).unwrap();
    session.optimize(&pipeline("common-gep")).unwrap();
    text(&session);

    let reports = reports.lock().unwrap();
    let seen = Vec::from_iter(
        reports.iter().map(|(progress, _)| (progress.phase, progress.done, progress.total)),
    );
    let optimize = |done| (Phase::Optimize, done, 12_000);
    let [read, start, write] =
        [Phase::Read, Phase::Optimize, Phase::Write].map(|phase| (phase, 0, 0));
    assert_eq!(seen, [read, start, optimize(4096), optimize(8192), optimize(12_000), write]);
    let (_, first_thread) = reports[2];
    assert!(reports[2..5].iter().all(|&(_, thread)| thread == first_thread));
}

#[test]
fn names_in_remarks_stay_text() {
    let module = redundant(r#""it's: {a}""#, "") + &redundant(r#""\01\0A\22\5C""#, "");
    let remarks = optimized(&module, &pipeline("common-gep")).remarks();
    let yaml = String::from_iter(remarks.iter().map(ToString::to_string));
    let mut names = Vec::from_iter(yaml.lines().filter_map(|line| line.strip_prefix("Function:")));
    names.dedup();
    assert_eq!(names, ["        'it''s: {a}'", r#"        "\u0001\u000A\u0022\u005C""#]);
}
