//! `pareir merge`.

use expect_test::expect;

use crate::Sandbox;

const CALLER: &str = "\
declare i32 @helper()
define i32 @main() {
  %result = call i32 @helper()
  ret i32 %result
}
";

fn program() -> Sandbox {
    let sandbox = Sandbox::new(CALLER);
    sandbox.write("helper.ll", "define i32 @helper() {\n  ret i32 7\n}\n");
    sandbox
}

#[test]
fn joins_text_and_bitcode() {
    let sandbox = program();
    sandbox.run("opt helper.ll -o helper.bc");
    sandbox.run("merge in.ll helper.bc -o out.bc");
    expect![[r#"
        source_filename = "merged"

        define i32 @main() {
          %result = call i32 @helper()
          ret i32 %result
        }

        define i32 @helper() {
          ret i32 7
        }
    "#]]
    .assert_eq(&sandbox.run("opt out.bc -S"));
}

#[test]
fn makes_local_what_is_not_exported() {
    let merged = program().run("merge in.ll helper.ll --export ma* --export other");
    let headers = Vec::from_iter(merged.lines().filter(|line| line.starts_with("define")));
    expect![[r#"
        define i32 @main() {
        define internal dso_local i32 @helper() {"#]]
    .assert_eq(&headers.join("\n"));
}

#[test]
fn output_can_replace_an_input() {
    let sandbox = program();
    let expected = sandbox.run("merge in.ll helper.ll -j 1");
    sandbox.run("merge in.ll helper.ll -j 4 -o in.ll");
    assert_eq!(sandbox.read("in.ll"), expected);
}

#[test]
fn warns_of_different_targets() {
    let sandbox = Sandbox::new("target triple = \"x86_64-pc-linux-gnu\"");
    sandbox.write("arm.ll", "target triple = \"aarch64-pc-linux-gnu\"");
    let outcome = sandbox.pipe("merge in.ll arm.ll -o out.ll", "");
    assert_eq!(outcome.status, 0);
    expect![[r#"
        warning: the target triples differ: in.ll has `x86_64-pc-linux-gnu` and arm.ll has `aarch64-pc-linux-gnu`
    "#]].assert_eq(&outcome.stderr);
}

#[test]
fn names_the_file_at_fault() {
    let sandbox = program();
    sandbox.write("again.ll", CALLER);
    sandbox.write("bad.ll", "nonsense");
    sandbox.check_failure(
        "merge in.ll helper.ll again.ll -o out.ll",
        1,
        expect![[r#"
        error: `@main` is defined in both in.ll and again.ll
    "#]],
    );
    sandbox.check_failure(
        "merge in.ll bad.ll -o out.ll",
        1,
        expect![[r#"
        error: expected a top-level definition, found `nonsense`
         --> bad.ll:1:1
          |
        1 | nonsense
          | ^
    "#]],
    );
    sandbox.check_failure(
        "merge in.ll --export [ -o out.ll",
        2,
        expect![[r#"
        error: error parsing glob '[': unclosed character class; missing ']'
    "#]],
    );
}
