//! Runs each `NAME.ll` in `test-data/PASS` and `test-data/cases/PASS` through a session, and compares
//! the result with `NAME.expected`. Each file is a test. `UPDATE_EXPECT=1` rewrites the results.
//!
//! Each `; passes: PIPELINE` line of a file is one run. Without any, the folder's pass runs, and
//! runs again with `no-cost` if it has that option.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};
use pareir::{Pipeline, Session};
use pareir_passes::{PASSES, Pass, PassInfo};

fn main() -> ExitCode {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test-data");
    let mut trials = Vec::new();
    for &pass in PASSES {
        let cases = match pass.name {
            "logical-sroa" => "structured",
            "merge-functions" => "merge",
            name => name,
        };
        let mut inputs = inputs_in(&root.join(pass.name));
        inputs.extend(inputs_in(&root.join("cases").join(cases)));
        assert!(!inputs.is_empty(), "{} has no goldens", pass.name);
        for input in inputs {
            let name = input.strip_prefix(&root).unwrap().with_extension("");
            trials.push(Trial::test(name.display().to_string(), move || {
                check(&input, pass);
                Ok(())
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn inputs_in(folder: &Path) -> Vec<PathBuf> {
    if !folder.exists() {
        return Vec::new();
    }
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut inputs = Vec::from_iter(paths.filter(|path| path.extension() == Some("ll".as_ref())));
    inputs.sort();
    inputs
}

fn check(input: &Path, pass: &PassInfo) {
    let text = fs::read_to_string(input).unwrap();
    let stated = text.lines().filter_map(|line| line.strip_prefix("; passes: "));
    let mut runs = Vec::from_iter(stated.map(str::to_owned));
    if runs.is_empty() {
        runs.push(pass.name.to_owned());
        if pass.options.iter().any(|option| option.name == "cost") {
            runs.push(format!("{}<no-cost>", pass.name));
        }
    }
    let is_module_pass = matches!(Pass::parse(pass.name, &[]), Ok(Pass::Module(_)));
    let results = Vec::from_iter(runs.iter().map(|run| describe(&text, run, is_module_pass)));
    expect_test::expect_file![input.with_extension("expected")].assert_eq(&results.join("\n"));
}

/// What fired, what was refused, and the new code.
fn describe(text: &str, run: &str, shows_whole_module: bool) -> String {
    let pipeline = run.parse::<Pipeline>().unwrap().verify_each(true);
    let before = loaded(text);
    let mut after = loaded(text);
    after.optimize(&pipeline).unwrap();

    let mut out = format!("; passes: {run}\n");
    let stats: serde_json::Value = serde_json::from_str(&after.take_stats().to_json()).unwrap();
    for counters in stats["passes"].as_object().unwrap().values() {
        for (counter, total) in counters.as_object().unwrap() {
            writeln!(out, "; {counter}={total}").unwrap();
        }
    }

    // Reading the output back verifies it once more.
    let output = text_of(&after);
    let mut again = loaded(&output);
    if shows_whole_module {
        for remark in after.remarks().iter().filter(|remark| remark.is_missed()) {
            let function = remark.function();
            writeln!(out, "; @{function}: missed {}: {}", remark.name(), remark.reason()).unwrap();
        }
        return out + if output == text_of(&before) { "; unchanged\n" } else { &output };
    }

    let reread = Vec::from_iter(again.functions().map(|function| function.to_string()));
    again.optimize(&pipeline).unwrap();
    let remarks = after.remarks();
    for (function, reread) in after.functions().zip(reread) {
        let name = function.name();
        let code = function.to_string();
        let is_changed = code != before.function_text(&name).unwrap();
        writeln!(out, "\n; @{name}:{}", if is_changed { "" } else { " unchanged" }).unwrap();
        for remark in &remarks {
            if remark.is_missed() && remark.function() == name {
                writeln!(out, "; missed {}: {}", remark.name(), remark.reason()).unwrap();
            }
        }
        if is_changed {
            if again.function_text(&name).unwrap() != reread {
                out.push_str("; a second run changes it again\n");
            }
            writeln!(out, "{}", code.trim()).unwrap();
        }
    }
    out
}

fn loaded(text: &str) -> Session {
    let mut session = Session::with_threads(1).unwrap();
    session.load("golden.ll", text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}"));
    session
}

fn text_of(session: &Session) -> String {
    let mut bytes = Vec::new();
    session.write_text(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}
