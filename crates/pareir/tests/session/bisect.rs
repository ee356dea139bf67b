//! Doing only the first rewrites.

use fastrand::Rng;
use pareir::{Cache, Pipeline, Session};

use crate::random_program::Program;
use crate::{analyses, loaded, optimized, output, pipeline, text};

const PASSES: &str =
    "sroa,loop-idiom,drop-unwind-tables,merge-constants,global-dce,merge-functions,outline,tidy";

fn bisect(session: &mut Session, pipeline: &Pipeline, limit: usize) -> Vec<String> {
    let mut lines = Vec::new();
    session.bisect(pipeline, limit, |line| lines.push(line.to_owned())).unwrap();
    lines
}

fn random_module(seed: u64) -> String {
    Program::random(&mut Rng::with_seed(seed), 20).text()
}

#[test]
fn each_limit_does_one_more_rewrite_and_leaves_a_valid_module() {
    let module = random_module(0);
    let pipeline = pipeline(PASSES).verify_each(true);
    let mut session = loaded(&module);
    let input = output(&session);
    let all = bisect(&mut session, &pipeline, usize::MAX);
    for pass in PASSES.split(',') {
        assert!(all.iter().any(|line| line.contains(&format!(" done: {pass} on @"))), "{pass}");
    }

    bisect(&mut session, &pipeline, 0);
    assert_eq!(output(&session), input);
    let mut last = input;
    for limit in 1..=all.len() {
        let lines = bisect(&mut session, &pipeline, limit);
        assert_eq!(lines[..limit], all[..limit]);
        assert!(lines[limit..].iter().all(|line| line.contains(" skipped: ")));
        let next = text(&session);
        assert!(next != last, "`{}` changed nothing", all[limit - 1]);
        loaded(&next);
        last = next;
    }
    assert_eq!(output(&session), output(&optimized(&module, &pipeline)));
}

#[test]
fn the_order_depends_on_no_thread_edit_or_cache() {
    let module = random_module(1);
    let pipeline = pipeline(PASSES);
    let folder = tempfile::tempdir().unwrap();
    let mut warm = Session::with_threads(8).unwrap();
    warm.set_cache(Some(Cache::new(folder.path())));
    for module in [&random_module(2), &module] {
        warm.load("test.ll", module.as_bytes()).unwrap();
        warm.optimize(&pipeline).unwrap();
    }
    let whole = output(&warm);
    let count = bisect(&mut warm, &pipeline, usize::MAX).len();
    for limit in [count * 3 / 4, count / 4] {
        let mut cold = loaded(&module);
        assert_eq!(bisect(&mut warm, &pipeline, limit), bisect(&mut cold, &pipeline, limit));
        assert_eq!(output(&warm), output(&cold));
    }
    warm.optimize(&pipeline).unwrap();
    assert_eq!(output(&warm), whole);
}

#[test]
fn views_and_remarks_leave_out_what_was_skipped() {
    let module = "define void @f(ptr %p, i64 %i) {
          %slot = alloca i8
          store i8 0, ptr %slot
          %a = getelementptr i8, ptr %p, i64 %i
          %b = getelementptr i8, ptr %p, i64 %i
          store ptr %a, ptr %b
          ret void
        }";
    for before in ["", "global-dce,"] {
        let mut session = loaded(module);
        let lines = bisect(&mut session, &pipeline(&format!("{before}sroa,common-gep")), 1);
        assert_eq!(lines, ["rewrite 1 done: sroa on @f", "rewrite 2 skipped: common-gep on @f"]);
        let expected = optimized(module, &pipeline("sroa"));
        assert_eq!(output(&session), output(&expected));
        assert_eq!(analyses(&session), analyses(&expected));
    }
}
