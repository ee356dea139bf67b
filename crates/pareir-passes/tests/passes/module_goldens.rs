//! As `goldens`, for module passes: `NAME.expected` holds what fired, what was refused, and the
//! whole module.

use std::fmt::Write;
use std::path::Path;

use pareir_ir::*;
use pareir_passes::*;

use crate::goldens::inputs_in;
use crate::read;

#[test]
fn every_module_pass_matches_its_goldens() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test-data");
    for pass in MODULE_PASSES {
        let cases = if pass.name == "merge-functions" { "merge" } else { pass.name };
        let folders = [root.join(pass.name), root.join("cases").join(cases)];
        let inputs: Vec<_> = folders.iter().filter(|it| it.exists()).flat_map(inputs_in).collect();
        assert!(!inputs.is_empty(), "{} has no goldens", pass.name);
        let mut default_runs = vec![pass.name.to_owned()];
        if pass.options.iter().any(|option| option.name == "cost") {
            default_runs.push(format!("{}<no-cost>", pass.name));
        }
        for input in inputs {
            let text = std::fs::read_to_string(&input).unwrap();
            let stated = text.lines().filter_map(|it| it.strip_prefix("; passes: "));
            let stated: Vec<String> = stated.map(str::to_owned).collect();
            let runs = if stated.is_empty() { &default_runs } else { &stated };
            let actual = runs.iter().map(|run| describe(&input.to_string_lossy(), &text, run));
            let actual = actual.collect::<Vec<_>>().join("\n");
            expect_test::expect_file![input.with_extension("expected")].assert_eq(&actual);
        }
    }
}

fn describe(name: &str, text: &str, run: &str) -> String {
    let cx = Context::default();
    let mut module = read(&cx, name, text);
    let print = |module: &Module| {
        let mut text = Vec::new();
        pareir_text::write(&cx, module, &mut text).unwrap();
        String::from_utf8(text).unwrap()
    };
    let (before, mut out) = (print(&module), format!("; passes: {run}\n"));
    let driver: &mut dyn Driver = &mut SerialDriver(&cx);
    for pass in run.split(',') {
        let words: Vec<_> = pass.split(['<', ';', '>']).filter(|it| !it.is_empty()).collect();
        if let Ok(pass) = FunctionPass::parse(words[0], &words[1..]) {
            driver.run_pass(&mut module, pass);
            continue;
        }
        let report =
            ModulePass::parse(words[0], &words[1..]).unwrap().run(&cx, &mut module, driver);
        for (counter, total) in report.counters() {
            writeln!(out, "; {counter}={total}").unwrap();
        }
        for it in report.remarks.iter().filter(|it| !it.remark.passed) {
            let (symbol, Remark { name, reason, .. }) = (it.symbol.text(&cx), it.remark);
            writeln!(out, "; @{symbol}: missed {name}: {reason}").unwrap();
        }
    }
    let after = print(&module);
    read(&cx, &format!("the output of {name}"), &after);
    out + if after == before { "; unchanged\n" } else { &after }
}
