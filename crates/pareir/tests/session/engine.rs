//! What the engine reuses, from the log of queries.

use pareir::{Cache, Pipeline};

use crate::{loaded, optimized, output, pipeline};

/// Two functions with a loop each, around a run of stores that they share. `extra` is a block of
/// `@edited` alone.
fn module(extra: &str) -> String {
    let stores = String::from_iter(
        (1000..1040).map(|number| format!("store volatile i32 {number}, ptr %p\n")),
    );
    let function = |name: &str, last_blocks: &str| {
        format!(
            "define void @{name}(ptr %p, i1 %c) {{
             entry:
               %slot = alloca i32
               br label %loop
             loop:
               {stores}
               call void @{name}.step(ptr %slot)
               br i1 %c, label %loop, label %done
             done:
               {last_blocks}
               ret void
             }}
             declare void @{name}.step(ptr)\n"
        )
    };
    let triple = "target triple = \"x86_64-unknown-linux-gnu\"\n";
    [triple, &function("kept", "fence acquire"), &function("edited", extra)].concat()
}

#[test]
fn smallest_builds_trees_and_candidates_for_edited_functions_only() {
    let smallest = Pipeline::smallest();
    let mut session = optimized(&module(""), &smallest);
    let cold = session.take_stats();
    assert!(cold.queries()["dominators"] > 0 && cold.queries()["region_candidates"] >= 2);

    let edited =
        module("br i1 %c, label %more, label %end\n more: fence release\n br label %end\n end:");
    session.load("test.ll", edited.as_bytes()).unwrap();
    session.optimize(&smallest).unwrap();
    let stats = session.take_stats();
    let by_function = stats.queries_by_function();
    assert_eq!(Vec::from_iter(by_function.keys()), ["edited"]);
    assert_eq!(by_function["edited"]["dominators"], 1);
    assert!(by_function["edited"].contains_key("region_candidates"));
    assert_eq!(output(&session), output(&optimized(&edited, &smallest)));
}

#[test]
fn remarks_come_from_a_warm_cache_without_running_a_pass() {
    let folder = tempfile::tempdir().unwrap();
    for passes in ["sroa,mem2reg", "global-dce,sroa,mem2reg"] {
        let run = || {
            let mut session = loaded(&module(""));
            session.set_cache(Some(Cache::new(folder.path())));
            session.optimize(&pipeline(passes)).unwrap();
            let remarks = session.remarks();
            (remarks, session.take_stats().queries()["run_pass"])
        };
        let (cold_remarks, cold_runs) = run();
        assert!(cold_remarks.iter().any(|remark| remark.pass() == "mem2reg"));
        assert_eq!(cold_runs, 4);
        assert_eq!(run(), (cold_remarks, 0), "{passes}");
    }
}

#[test]
fn an_edit_that_is_undone_recomputes_nothing() {
    let smallest = Pipeline::smallest();
    let mut session = optimized(&module(""), &smallest);
    let first = output(&session);
    for (extra, is_new) in [("fence release", true), ("", false)] {
        session.take_stats();
        session.load("test.ll", module(extra).as_bytes()).unwrap();
        session.optimize(&smallest).unwrap();
        assert_eq!(session.take_stats().functions_recomputed() > 0, is_new);
    }
    assert_eq!(output(&session), first);
}

#[test]
fn the_example_of_the_readme_shrinks_as_it_says() {
    let mut session = loaded(include_str!("../../../../test-data/timers.ll"));
    let total = pareir::unstable::SizeReport::new(&mut session, String::new()).unwrap().total();
    let claim = format!("-Oz would take about {} bytes to {}", total.before, total.after);
    assert!(include_str!("../../../../README.md").contains(&claim), "{claim}");
}
