//! Runs each `NAME.ll` in `test-data/PASS` and `test-data/cases/PASS`, and compares the result with
//! `NAME.expected`. `UPDATE_EXPECT=1` rewrites those.
//!
//! Each `; passes: PIPELINE` line of a file is one run. Without any, the folder's pass runs.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pareir_ir::*;
use pareir_passes::*;
use pareir_text::{FunctionPrinter, Scope};

use crate::{pipeline, read, run};

#[test]
fn every_pass_matches_its_goldens() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test-data");
    for pass in FUNCTION_PASSES {
        let cases = if pass.name == "logical-sroa" { "structured" } else { pass.name };
        let folders = [root.join(pass.name), root.join("cases").join(cases)];
        let inputs: Vec<_> = folders.iter().filter(|it| it.exists()).flat_map(inputs_in).collect();
        assert!(!inputs.is_empty(), "{} has no goldens", pass.name);
        inputs.iter().for_each(|input| check(input, pass.name));
    }
}

pub(crate) fn inputs_in(folder: &PathBuf) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "ll")).collect()
}

fn check(input: &Path, folder_pass: &str) {
    let (cx, text) = (Context::default(), std::fs::read_to_string(input).unwrap());
    let module = read(&cx, &input.to_string_lossy(), &text);
    let mut runs: Vec<_> = text.lines().filter_map(|it| it.strip_prefix("; passes: ")).collect();
    if runs.is_empty() {
        runs.push(folder_pass);
    }
    let describe = |run| format!("; passes: {run}\n{}", describe(&cx, &module, &pipeline(run)));
    let actual = runs.into_iter().map(describe).collect::<Vec<_>>().join("\n");
    expect_test::expect_file![input.with_extension("expected")].assert_eq(&actual);
}

/// For each function: what fired, what was refused, and its new body.
fn describe(cx: &Context, module: &Module, passes: &[FunctionPass]) -> String {
    let scope = Scope::new(cx, module);
    let (mut out, mut bodies) = (String::new(), Vec::new());
    for (id, definition) in module.definitions() {
        let Outcome { body, report } = run(cx, passes, &definition.body);
        let counters = report.counters.iter().map(|(name, total)| format!(" {name}={total}"));
        let summary = if body.is_some() { counters.collect() } else { " unchanged".to_owned() };
        writeln!(out, "\n; @{}:{summary}", module.globals[id].label.text(cx)).unwrap();
        for Remark { name, reason, .. } in report.remarks.iter().filter(|remark| !remark.passed) {
            writeln!(out, "; missed {name}: {reason}").unwrap();
        }
        if let Some(body) = body {
            if run(cx, passes, &body).body.is_some() {
                out.push_str("; a second run changes it again\n");
            }
            let function = FunctionPrinter::new(cx, module, &scope, id, &body).function();
            writeln!(out, "{}", function.trim()).unwrap();
            bodies.push((id, Arc::new(body)));
        }
    }

    let (mut optimized, mut text) = (module.clone(), Vec::new());
    optimized.install_bodies(cx, bodies);
    pareir_text::write(cx, &optimized, &mut text).unwrap();
    read(cx, "the output", &String::from_utf8(text).unwrap());
    out
}
