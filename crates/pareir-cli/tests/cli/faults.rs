//! Bugs in passes, which a debug build plants on request.

use pareir::Pipeline;

use crate::Sandbox;

/// Each module pass, with those of its steps that work on one function.
const MODULE_PASSES: [(&str, &[&str]); 10] = [
    ("conventions", &[]),
    ("drop-unwind-tables", &[]),
    ("frame-pointers", &["summary"]),
    ("global-dce", &["summary"]),
    ("infer-attributes", &["summary"]),
    ("merge-constants", &[]),
    ("merge-functions<no-cost>", &["summary", "rewrite"]),
    ("outline<no-cost>", &["summary", "rewrite"]),
    ("propagate-arguments", &["summary"]),
    ("simplify-globals", &["summary"]),
];

fn sandbox() -> Sandbox {
    let code = "store volatile i32 1, ptr %p\n call void @g()\n".repeat(8);
    let function =
        |name| format!("define void @{name}(ptr %p) nounwind uwtable {{ {code} ret void }}\n");
    Sandbox::new(function("first") + &function("second") + "declare void @g()")
}

fn name(pass: &str) -> &str {
    pass.split('<').next().unwrap()
}

fn function_passes() -> Vec<String> {
    let is_module_pass =
        |pass: &str| MODULE_PASSES.iter().any(|(pipeline, _)| name(pipeline) == pass);
    let passes = Pipeline::known_passes().map(|pass| pass.name().to_owned());
    passes.filter(|pass| pass != "verify" && !is_module_pass(pass)).collect()
}

/// Checks that the run fails cleanly, and returns all that it says.
#[track_caller]
fn failure(pipeline: &str, fault: &str) -> String {
    let sandbox = sandbox();
    let arguments = format!("opt in.ll -p {pipeline} --verify-each -o out.ll --stats stats.json");
    let mut command = sandbox.command(&arguments);
    let output =
        command.env("PAREIR_TEST_FAULT", fault).env("RUST_BACKTRACE", "1").output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{fault}");
    assert_eq!(output.stdout, b"", "{fault}");
    assert_eq!(sandbox.files(), ["in.ll"]);
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_panic_in_a_function_pass_names_it_and_the_function() {
    for pass in function_passes() {
        for pipeline in [pass.clone(), format!("global-dce,{pass}")] {
            assert_eq!(
                failure(&pipeline, &format!("{pass}:run")),
                format!("error: `{pass}` panicked on `@first`: a planted fault\n")
            );
        }
    }
}

#[test]
fn a_panic_in_any_step_of_a_module_pass_names_it() {
    for (pipeline, steps) in MODULE_PASSES {
        let pass = name(pipeline);
        assert_eq!(
            failure(pipeline, &format!("{pass}:decision")),
            format!("error: `{pass}` panicked: a planted fault\n")
        );
        for step in steps {
            assert_eq!(
                failure(pipeline, &format!("{pass}:{step}")),
                format!("error: `{pass}` panicked on `@first`: a planted fault\n")
            );
        }
    }
}

#[test]
fn verify_each_names_the_pass_that_left_invalid_code() {
    let module_passes = MODULE_PASSES.map(|(pipeline, _)| pipeline.to_owned());
    for pipeline in function_passes().into_iter().chain(module_passes) {
        let pass = name(&pipeline);
        let message =
            failure(&format!("merge-constants,{pipeline},tidy"), &format!("{pass}:result"));
        let end = format!("` is invalid after `{pass}`: it uses `@g`, which was erased\n");
        assert!(message.starts_with("error: `@") && message.ends_with(&end), "{message}");
    }
}

#[test]
fn smallest_verifies_what_it_changed() {
    let sandbox = sandbox();
    let mut command = sandbox.command("opt in.ll -Oz -o out.ll");
    let output = command.env("PAREIR_TEST_FAULT", "frame-pointers:result").output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    let end = "` is invalid after `frame-pointers`: it uses `@g`, which was erased\n";
    assert!(message.ends_with(end), "{message}");
    assert_eq!(sandbox.files(), ["in.ll"]);
}

#[test]
fn a_panic_outside_the_passes_is_one_line_too() {
    let sandbox = sandbox();
    let mut command = sandbox.command("opt in.ll -p global-dce -o out.ll");
    command.env("PAREIR_TEST_FAULT", "session:write").env("RUST_BACKTRACE", "1");
    let output = command.output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(message.starts_with("error: pareir panicked at "), "{message}");
    assert_eq!(message.lines().count(), 1);
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(sandbox.files(), ["in.ll"]);
}
