//! `pareir watch`.

use std::io::{BufRead, BufReader};
use std::process::Child;

use expect_test::expect;

use crate::*;

struct Watcher(Child);

impl Drop for Watcher {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

#[test]
fn it_follows_edits_and_survives_a_half_written_file() {
    let original = redundant_functions(3);
    let sandbox = Sandbox::new(&original);
    let mut watcher =
        Watcher(sandbox.command("watch in.ll -p common-gep -o out.ll").spawn().unwrap());
    let mut lines = BufReader::new(watcher.0.stderr.take().unwrap()).lines().map(Result::unwrap);
    let mut report =
        || lines.find(|it| it.starts_with("wrote") || it.starts_with("error")).unwrap();
    assert!(report().ends_with("recomputed 3 of 3 functions (@f0, @f1, @f2)"));

    let (first_output, edited) = (sandbox.read("out.ll"), edit_first_function(&original));
    sandbox.write("in.ll", &edited[..edited.len() / 2]);
    assert!(report().starts_with("error"));
    assert_eq!(sandbox.read("out.ll"), first_output);

    sandbox.write("in.ll", &edited);
    assert!(report().ends_with("recomputed 1 of 3 functions (@f0)"));
    assert_eq!(sandbox.read("out.ll"), sandbox.run("opt in.ll -p common-gep"));
}

#[test]
fn it_needs_two_files() {
    let sandbox = Sandbox::new(REDUNDANT);
    for arguments in ["watch in.ll", "watch - -o out.ll", "watch in.ll -o ./in.ll"] {
        sandbox.check_failure(
            arguments,
            2,
            expect![[r#"
            error: watch needs an input file, and another file as -o
        "#]],
        );
    }
}
