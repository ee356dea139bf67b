use pareir::view::Function;
use pareir::{Analysis, Pipeline, Session};

use crate::{Simple, loaded, text};

const RETURN_ZERO: Simple = Simple(|function, edits| {
    let end = function.entry().terminator();
    let zero = edits.integer(end.operands().next().unwrap(), 0);
    edits.set_operand(end, 0, zero);
});

const MODULE: &str = "
@.str = private constant i32 7
define i32 @f() {
  %x = load i32, ptr @.str
  ret i32 %x
}
define i32 @g() {
  ret i32 2
}
define i32 @h() noinline optnone {
  ret i32 3
}";

#[test]
fn a_pass_runs_between_others_and_again_only_on_what_changed() {
    let pipeline = Pipeline::default().then_pass(RETURN_ZERO).then("tidy,global-dce").unwrap();
    assert_eq!(pipeline.to_string(), "simple,tidy,global-dce");
    let mut session = loaded(MODULE);
    session.optimize(&pipeline).unwrap();
    assert_eq!(text(&session).matches("ret i32 0").count(), 2);
    assert!(text(&session).contains("ret i32 3") && !text(&session).contains("@.str"));
    assert_eq!(session.take_stats().queries()["own_pass"], 2);

    let edited = MODULE.replace("ret i32 2", "ret i32 5").replace("@.str", "@.str.1");
    session.load("in.ll", edited.as_bytes()).unwrap();
    session.optimize(&pipeline.clone()).unwrap();
    assert_eq!(session.take_stats().queries()["own_pass"], 1);
    let mut cold = loaded(&edited);
    cold.optimize(&pipeline).unwrap();
    assert_eq!(text(&session), text(&cold));
}

#[test]
fn another_pass_of_the_same_name_takes_no_old_results() {
    let mut session = loaded(MODULE);
    session.optimize(&Pipeline::default().then_pass(RETURN_ZERO)).unwrap();
    session.optimize(&Pipeline::default().then_pass(Simple(|_, _| {}))).unwrap();
    assert_eq!(text(&session), text(&loaded(MODULE)));
}

#[test]
fn a_faulty_pass_is_named_and_leaves_the_input() {
    let faults = [
        (Simple(|_, _| panic!("oops")), "`simple` panicked on `@f`: oops"),
        (Simple(|f, edits| edits.erase(f.instructions().next().unwrap())), "`@f`"),
        (
            Simple(|f, edits| {
                let load = f.instructions().next().unwrap();
                edits.set_operand(f.entry().terminator(), 0, load.operands().next().unwrap());
            }),
            "`@f` is invalid after `simple`",
        ),
    ];
    for (pass, expected) in faults {
        let mut session = loaded(MODULE);
        let error = session.optimize(&Pipeline::default().then_pass(pass)).unwrap_err().to_string();
        assert!(error.contains(expected) && error.contains("`simple`"), "{error}");
        assert_eq!(text(&session), text(&loaded(MODULE)));
    }
}

struct Symbols(Vec<String>);

impl Analysis for Symbols {
    fn compute(function: &Function<'_>) -> Self {
        let operands = function.instructions().flat_map(|inst| inst.operands());
        Self(operands.filter_map(|operand| Some(operand.symbol()?.into_owned())).collect())
    }
}

struct Joined(String);

impl Analysis for Joined {
    fn compute(function: &Function<'_>) -> Self {
        Self(function.analysis::<Symbols>().0.join(" "))
    }
}

#[test]
fn an_analysis_that_saw_a_private_name_runs_again_when_it_changes() {
    let all = |session: &Session| {
        Vec::from_iter(session.functions().map(|function| function.analysis::<Joined>().0.clone()))
    };
    let mut session = loaded(MODULE);
    session.function("f").unwrap().analysis::<Symbols>();
    assert_eq!(all(&session), [".str", "", ""]);
    session.take_stats();
    all(&session);
    assert_eq!(session.take_stats().functions_recomputed(), 0);

    session.load("in.ll", MODULE.replace("@.str", "@.str.1").as_bytes()).unwrap();
    assert_eq!(all(&session), [".str.1", "", ""]);
    assert_eq!(session.take_stats().functions_recomputed(), 1);
}

#[test]
fn an_analysis_of_a_body_serves_the_input_and_the_output() {
    struct Length(usize);
    impl Analysis for Length {
        fn compute(function: &Function<'_>) -> Self {
            Self(function.instructions().len())
        }
    }
    let total = |session: &Session| {
        session.functions().map(|function| function.analysis::<Length>().0).sum::<usize>()
    };
    let mut session = loaded(MODULE);
    assert_eq!(total(&session), 4);
    session.optimize(&"sroa".parse().unwrap()).unwrap();
    assert_eq!(total(&session), 4);
    assert_eq!(session.take_stats().queries()["own_analysis"], 3);
}

#[test]
fn a_session_says_which_functions_changed() {
    let mut session = loaded(MODULE);
    assert_eq!(session.changes().added, ["f", "g", "h"]);

    let edited = MODULE.replace("@.str", "@.str.1").replace("i32 2", "i32 5").replace("@h", "@i");
    session.load("in.ll", edited.as_bytes()).unwrap();
    let changes = session.changes();
    assert_eq!([changes.added, changes.changed, changes.removed], [["i"], ["g"], ["h"]]);

    session.replace_function("define i32 @f() { ret i32 0 }").unwrap();
    assert_eq!(session.changes().changed, ["f", "g"]);
}

#[test]
fn changes_are_known_when_a_session_starts_afresh() {
    let mut session = Session::new();
    let mut has_started_afresh = false;
    for version in 0..12 {
        let filler = format!("{version:02}").repeat(1 << 20);
        let module = format!(
            "@s = constant [{} x i8] c\"{filler}\"
             define i32 @same() {{ ret i32 0 }}
             define i32 @edited() {{ ret i32 {version} }}",
            filler.len()
        );
        session.load("in.ll", module.as_bytes()).unwrap();
        session.optimize(&"tidy".parse().unwrap()).unwrap();
        if version > 0 {
            assert_eq!(session.changes().changed, ["edited"]);
            has_started_afresh |= session.take_stats().functions_recomputed() == 2 && version > 1;
        }
    }
    assert!(has_started_afresh);
}

#[test]
fn a_pass_that_panicked_is_tried_again() {
    static FIRST_RUN: std::sync::Once = std::sync::Once::new();
    let pipeline = Pipeline::default().then_pass(Simple(|_, _| {
        let mut is_first = false;
        FIRST_RUN.call_once(|| is_first = true);
        assert!(!is_first);
    }));
    let mut session = loaded(MODULE);
    assert!(session.optimize(&pipeline).is_err());
    session.optimize(&pipeline).unwrap();
}
