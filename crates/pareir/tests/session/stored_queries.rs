use pareir::view::Function;
use pareir::{Cache, Edits, Pass, Pipeline, Session};

use crate::output;
use crate::queries::{Calls, Distance};

fn with_cache(folder: &tempfile::TempDir, module: &str) -> Session {
    let mut session = Session::new();
    session.set_cache(Some(Cache::new(folder.path())));
    session.load("in.ll", module.as_bytes()).unwrap();
    session
}

#[test]
fn another_process_computes_only_what_changed() {
    let folder = tempfile::tempdir().unwrap();
    let recomputed = |calls: &Calls, expected: [Option<u32>; 4]| {
        let session = with_cache(&folder, &calls.module());
        assert!(session.module().ask_each(&Distance).map(|(_, distance)| *distance).eq(expected));
        session.take_stats().functions_recomputed()
    };
    let mut calls = Calls(vec![vec![1], vec![0, 4], vec![], vec![2]]);
    assert_eq!(recomputed(&calls, [Some(2), Some(1), None, None]), 4);
    assert_eq!(recomputed(&calls, [Some(2), Some(1), None, None]), 0);
    calls.0[2] = vec![4];
    assert_eq!(recomputed(&calls, [Some(2), Some(1), Some(1), Some(2)]), 2);

    assert_eq!(Cache::new(folder.path()).usage().unwrap().modules, 1);
}

struct Greet(&'static str);

impl Pass for Greet {
    fn name(&self) -> &'static str {
        "greet"
    }

    fn run<'f>(&self, function: &'f Function<'f>, edits: &mut Edits<'f>) {
        let types = function.module().types();
        let puts =
            edits.declare_function("puts", types.function(types.void(), &[types.pointer()], false));
        let greeting = edits.string(self.0);
        edits.at_start(function.entry()).call(puts, &[greeting]);
        edits.passed(function.entry().terminator(), "Greeted", self.0);
    }

    fn version(&self) -> Option<String> {
        Some(self.0.into())
    }
}

#[test]
fn a_pass_with_a_version_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let run = |module: &str, greeting| {
        let pipeline = Pipeline::default().then_pass(Greet(greeting));
        let mut session = with_cache(&folder, module);
        session.optimize(&pipeline).unwrap();
        assert_eq!(output(&session), output(&crate::optimized(module, &pipeline)));
        session.take_stats().queries()["own_pass"]
    };
    let module = "define void @f() { ret void }  define i8 @g() { ret i8 1 }";
    assert_eq!([run(module, "hello"), run(module, "hello"), run(module, "bye")], [2, 0, 2]);
    assert_eq!(run(&module.replace("i8 1", "i8 2"), "hello"), 1);
    assert_eq!(run(&format!("{module} declare void @puts(ptr)"), "hello"), 2);
}
