//! `pareir show`, against the goldens in `test-data/show`.

use std::fs;

use expect_test::expect_file;

use crate::Sandbox;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../test-data/show");

fn sandbox() -> Sandbox {
    Sandbox::new(fs::read(format!("{FOLDER}/input.ll")).unwrap())
}

#[test]
fn every_analysis_in_every_format() {
    let sandbox = sandbox();
    for analysis in [
        "cfg",
        "dominators",
        "post-dominators",
        "loops",
        "scalar-evolution",
        "gep-classes",
        "regions",
    ] {
        for (format, extension) in [("text", "txt"), ("json", "json"), ("dot", "dot")] {
            let output = sandbox.run(&format!("show {analysis} in.ll --format {format}"));
            expect_file![format!("{FOLDER}/{analysis}.{extension}")].assert_eq(&output);
            if format == "json" {
                serde_json::from_str::<serde_json::Value>(&output).unwrap();
            }
        }
    }
}

#[test]
fn recurrences_and_trip_counts() {
    let sandbox = Sandbox::new(fs::read(format!("{FOLDER}/recurrences.ll")).unwrap());
    let output = sandbox.run("show scalar-evolution in.ll");
    expect_file![format!("{FOLDER}/recurrences.txt")].assert_eq(&output);
}

#[test]
fn one_function() {
    let output = sandbox().run("show loops in.ll --function addresses");
    assert_eq!(output, "@addresses\n  no loops\n");
}
