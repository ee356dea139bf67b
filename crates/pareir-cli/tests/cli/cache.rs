//! `--cache` and `pareir cache`.

use std::fs;

use expect_test::expect;
use serde_json::Value;

use crate::{REDUNDANT, Sandbox, edit_first_function, redundant_functions};

const CACHED: &str = "opt in.ll -p common-gep --stats stats.json --cache cache";

/// How many modules and bytes the cache holds.
fn usage(sandbox: &Sandbox) -> [u64; 2] {
    let stats: Value = serde_json::from_str(&sandbox.run("cache stats --cache cache")).unwrap();
    ["modules", "bytes"].map(|key| stats[key].as_u64().unwrap())
}

#[test]
fn a_new_process_recomputes_only_the_edit() {
    let original = redundant_functions(3);
    let sandbox = Sandbox::new("");
    for (module, recomputed) in
        [(&original, 3), (&original, 0), (&edit_first_function(&original), 1), (&original, 0)]
    {
        sandbox.write("in.ll", module);
        assert_eq!(sandbox.run(CACHED), sandbox.run("opt in.ll -p common-gep"));
        assert_eq!(sandbox.recomputed(), recomputed);
    }
    sandbox.run(&CACHED.replace("common-gep", "common-gep<no-hoist>"));
    assert_eq!(sandbox.recomputed(), 3);
}

#[test]
fn remarks_do_not_depend_on_it() {
    let sandbox = Sandbox::new(REDUNDANT);
    for pipeline in ["common-gep", "global-dce,common-gep"] {
        let command = format!("opt in.ll -p {pipeline} -o out.ll --remarks - --cache cache");
        let cold = sandbox.run(&command);
        assert!(cold.contains("Shared"));
        assert_eq!(sandbox.run(&command), cold);
    }
}

#[test]
fn a_moved_folder_serves_another_project_by_its_variable() {
    let here = Sandbox::new(REDUNDANT);
    let there = Sandbox::new(REDUNDANT);
    here.run(CACHED);
    fs::rename(here.path("cache"), there.path("moved")).unwrap();
    let mut command = there.command("opt in.ll -p common-gep --stats stats.json");
    assert!(command.env("PAREIR_CACHE", "moved").output().unwrap().status.success());
    assert_eq!(there.recomputed(), 0);
}

#[test]
fn stats_and_clear() {
    let sandbox = Sandbox::new(REDUNDANT);
    assert_eq!(usage(&sandbox), [0, 0]);
    sandbox.run(&format!("{CACHED} --cache-mib 0"));
    assert_eq!(usage(&sandbox), [0, 0]);
    sandbox.run(CACHED);
    assert!(matches!(usage(&sandbox), [1, (1..)]));
    sandbox.write("cache/notes.txt", "mine");
    sandbox.run("cache clear --cache cache");
    assert_eq!(usage(&sandbox), [0, 0]);
    assert_eq!(sandbox.read("cache/notes.txt"), "mine");
    sandbox.check_failure(
        "cache stats --cache=",
        2,
        expect![[r#"
        error: name the cache with --cache or PAREIR_CACHE
    "#]],
    );
}
