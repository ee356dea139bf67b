//! Tests of the library, through its public interface.

mod bisect;
mod building;
mod engine;
mod extension;
mod extract;
mod incremental;
mod mistakes;
mod module_passes;
mod module_views;
mod queries;
mod random_edits;
mod random_program;
mod requests;
mod smallest;
mod stages;
mod stored_queries;
mod views;

use pareir::view::Function;
use pareir::{Edits, Pass, Pipeline, Session};

struct Simple(for<'f> fn(&'f Function<'f>, &mut Edits<'f>));

impl Pass for Simple {
    fn name(&self) -> &'static str {
        "simple"
    }

    fn run<'f>(&self, function: &'f Function<'f>, edits: &mut Edits<'f>) {
        self.0(function, edits);
    }
}

/// Compares `output` with a file that the `library` check has LLVM verify.
fn assert_is_file(name: &str, output: &str) {
    let path = format!("{}/../../test-data/library/{name}", env!("CARGO_MANIFEST_DIR"));
    expect_test::expect_file![path].assert_eq(output);
}

fn pipeline(text: &str) -> Pipeline {
    text.parse().unwrap()
}

fn loaded(module: &str) -> Session {
    let mut session = Session::with_threads(1).unwrap();
    session.load("test.ll", module.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{module}"));
    session
}

fn optimized(module: &str, pipeline: &Pipeline) -> Session {
    let mut session = loaded(module);
    session.optimize(pipeline).unwrap();
    session
}

fn text(session: &Session) -> String {
    let mut bytes = Vec::new();
    session.write_text(&mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// The module and its remarks.
fn output(session: &Session) -> String {
    session.remarks().iter().fold(text(session), |all, remark| all + &remark.to_string())
}

/// Asks every question about every function, and gives the answers.
fn analyses(session: &Session) -> String {
    let mut answers = Vec::new();
    for function in session.functions() {
        let cfg = function.cfg();
        let loops = function.loops();
        let dominators = function.dominators();
        let post_dominators = function.post_dominators();
        for block in function.blocks() {
            let answer = (
                Vec::from_iter(cfg.successors(block)),
                dominators.immediate_dominator(block),
                post_dominators.immediate_post_dominator(block),
                loops.loop_of(block).map(|found| found.header()),
                block.summary(),
            );
            answers.push(format!("{function:?} {block}: {answer:?}"));
        }
        let classes = function.gep_classes();
        answers.extend(
            classes.iter().map(|class| format!("{:?}", Vec::from_iter(class.instructions()))),
        );
    }
    answers.join("\n")
}
