//! `pareir opt` and `pareir verify` on good input.

use expect_test::expect;
use serde_json::Value;

use crate::{Outcome, REDUNDANT, Sandbox, redundant_functions};

fn geps(module: &str) -> usize {
    module.matches("getelementptr").count()
}

#[test]
fn with_no_pipeline_the_module_is_copied() {
    let sandbox = Sandbox::new(REDUNDANT);
    assert_eq!(sandbox.run("opt in.ll").trim(), REDUNDANT.trim());
    assert_eq!(sandbox.run("verify in.ll"), "");
    assert_eq!(Sandbox::new("").run("opt in.ll").trim(), "");
}

#[test]
fn every_spelling_gives_the_same_output() {
    let sandbox = Sandbox::new(REDUNDANT);
    let expected = sandbox.run("opt in.ll -p common-gep");
    assert_eq!(geps(&expected), 1);
    for arguments in [
        "opt -S -passes=common-gep in.ll -o -",
        "opt -passes function(hcommgep),verify -verify-each in.ll",
        "opt --passes common-gep --verify-each -j 1 in.ll",
        "opt -p common-gep -j8 --skip g* --skip-section .text -- in.ll",
    ] {
        assert_eq!(sandbox.run(arguments), expected, "{arguments}");
    }
    assert_eq!(sandbox.pipe("opt - -p common-gep", REDUNDANT).stdout, expected);
    for output in ["out.ll", "out.bc", "in.ll"] {
        sandbox.run(&format!("opt in.ll -p common-gep -S -o {output}"));
        assert_eq!(sandbox.read(output), expected);
    }
}

#[test]
fn bitcode_goes_out_by_name_or_flag_and_comes_in_by_content() {
    let sandbox = Sandbox::new(REDUNDANT);
    let expected = sandbox.run("opt in.ll -p common-gep");
    for (output, flag) in [("out.bc", ""), ("out.o", "--bitcode")] {
        sandbox.run(&format!("opt in.ll -o {output} {flag}"));
        assert!(std::fs::read(sandbox.path(output)).unwrap().starts_with(b"BC\xC0\xDE"));
        assert_eq!(sandbox.run(&format!("opt {output} -p common-gep")), expected);
    }
}

#[test]
fn skipping() {
    let sandbox = Sandbox::new(REDUNDANT.replace(" {", r#" section ".boot" {"#));
    for skip in ["--skip x --skip [e-g]", "--skip-section .boot"] {
        assert_eq!(geps(&sandbox.run(&format!("opt in.ll -p common-gep {skip}"))), 2);
    }
}

#[test]
fn stats_and_remarks() {
    let sandbox = Sandbox::new(REDUNDANT);
    sandbox.run("opt in.ll -p common-gep,verify --stats stats.json --remarks remarks.yaml");
    let mut stats: Value = serde_json::from_str(&sandbox.read("stats.json")).unwrap();
    for seconds in stats["seconds"].as_object_mut().unwrap().values_mut() {
        assert!(seconds.take().is_f64());
    }
    expect![[r#"
        {
          "cache": {
            "hits": 0,
            "misses": 0
          },
          "functions": {
            "recomputed": 1,
            "total": 1
          },
          "passes": {
            "common-gep": {
              "shared": 1
            }
          },
          "queries": {
            "block_summary": 0,
            "block_tokens": 0,
            "blocks": 0,
            "call_components": 0,
            "call_graph": 0,
            "cfg": 1,
            "dominators": 1,
            "gep_classes": 1,
            "loops": 0,
            "own_analysis": 0,
            "own_pass": 0,
            "pinned": 0,
            "post_dominators": 0,
            "profile": 0,
            "region_candidates": 0,
            "rewrite": 0,
            "run_pass": 1,
            "scalar_evolution": 0,
            "summary": 0,
            "usage": 0,
            "verify": 1
          },
          "seconds": {
            "optimize": null,
            "read": null,
            "write": null
          }
        }"#]]
    .assert_eq(&format!("{stats:#}"));
    expect![[r#"
        --- !Passed
        Pass:            common-gep
        Name:            Shared
        Function:        'f'
        Args:
          - String:          'several GEPs computed this address'
        ...
    "#]]
    .assert_eq(&sandbox.read("remarks.yaml"));
}

#[test]
fn a_bisect_limit_does_the_first_rewrites_and_lists_all() {
    let sandbox = Sandbox::new(redundant_functions(3));
    let up_to =
        |limit| sandbox.pipe(&format!("opt in.ll -p common-gep --bisect-limit {limit}"), "");
    let Outcome { status, stdout, stderr } = up_to(2);
    assert_eq!(status, 0);
    assert_eq!(geps(&stdout), 4);
    expect![[r#"
        rewrite 1 done: common-gep on @f0
        rewrite 2 done: common-gep on @f1
        rewrite 3 skipped: common-gep on @f2
    "#]]
    .assert_eq(&stderr);
    assert_eq!(up_to(0).stdout, sandbox.run("opt in.ll"));
    assert_eq!(up_to(1000).stdout, sandbox.run("opt in.ll -p common-gep"));
}

#[test]
fn a_trace_has_the_phases_the_passes_and_their_jobs() {
    let sandbox = Sandbox::new(REDUNDANT);
    sandbox.run("opt in.ll -Oz -o out.bc --trace trace.json");
    let events: Vec<serde_json::Value> = serde_json::from_str(&sandbox.read("trace.json")).unwrap();
    let count = |name: &str, edge: &str| {
        events.iter().filter(|event| event["name"] == name && event["ph"] == edge).count()
    };
    for name in ["read", "optimize", "write", "tidy", "outline", "search", "job"] {
        assert!(count(name, "B") > 0 && count(name, "B") == count(name, "E"), "{name}");
    }
}
