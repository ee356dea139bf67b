//! Tests of the passes, in one binary.

mod random_geps;
mod random_slots;
mod structured;

use pareir_analysis::FreshAnalyses;
use pareir_ir::{Body, Context, Module, verify};
use pareir_passes::{BuiltInFunctionPass, Outcome, Pass};

fn read(cx: &Context, name: &str, text: &str) -> Module {
    pareir_text::read(cx, text.as_bytes()).unwrap_or_else(|error| panic!("{name}:{error}\n{text}"))
}

/// Parses `name<option;option>,name`.
fn pipeline(text: &str) -> Vec<BuiltInFunctionPass> {
    let parse = |pass: &str| {
        let words: Vec<_> =
            pass.trim().split(['<', ';', '>']).filter(|word| !word.is_empty()).collect();
        match Pass::parse(words[0], &words[1..]) {
            Ok(Pass::Function(pass)) => pass,
            other => panic!("{pass} is no function pass: {other:?}"),
        }
    };
    text.split(',').map(parse).collect()
}

/// Runs the passes and verifies what each one makes.
fn run(cx: &Context, passes: &[BuiltInFunctionPass], body: &Body) -> Outcome {
    let mut total = Outcome::default();
    for pass in passes {
        let input = total.body.as_ref().unwrap_or(body);
        let Outcome { body, report } = pass.run(cx, input, &FreshAnalyses::new(cx, input));
        if let Some(body) = body {
            assert_eq!(verify(cx, &body), Ok(()), "after {}", pass.name());
            assert_ne!(&body, input, "{} claims a change that it did not make", pass.name());
            total.body = Some(body);
        }
        total.report.absorb(report);
    }
    total
}

#[test]
fn pipelines_name_passes_and_options() {
    let parse = |name, options| Pass::parse(name, options).unwrap();
    let parsed = parse("hcommgep", &["no-hoist", "no-speculate", "speculate"]);
    assert_eq!(parsed, parse("common-gep", &["no-hoist"]));
    assert_ne!(parsed, parse("common-gep", &[]));
    assert_eq!(parse("outline", &[]), parse("outline", &["no-localize"]));

    let error = |name, options| Pass::parse(name, options).unwrap_err().to_string();
    expect_test::expect!["unknown pass `gvn`"].assert_eq(&error("gvn", &[]));
    expect_test::expect!["`common-gep` has no option `no-sink`; it has hoist, speculate, separate-constants, which `no-` turns off"].assert_eq(&error("common-gep", &["no-sink"]));
}
