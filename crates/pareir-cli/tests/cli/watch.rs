//! `pareir watch`.

use std::io::{BufRead, BufReader};
use std::process::Child;

use expect_test::expect;

use crate::{REDUNDANT, Sandbox, edit_first_function, redundant_functions};

/// Ends the process when the test ends, however it does.
struct Watcher {
    process: Child,
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

#[test]
fn it_follows_edits_and_survives_a_half_written_file() {
    let original = redundant_functions(3);
    let sandbox = Sandbox::new(&original);
    let process = sandbox.command("watch in.ll -p common-gep -o out.ll").spawn().unwrap();
    let mut watcher = Watcher { process };
    let stderr = watcher.process.stderr.take().unwrap();
    let mut lines = BufReader::new(stderr).lines().map(Result::unwrap);
    let mut report =
        || lines.find(|line| line.starts_with("wrote") || line.starts_with("error")).unwrap();
    assert!(report().ends_with("recomputed 3 of 3 functions (@f0, @f1, @f2)"));

    let first_output = sandbox.read("out.ll");
    let edited = edit_first_function(&original);
    sandbox.write("in.ll", &edited[..edited.len() / 2]);
    assert!(report().starts_with("error"));
    assert_eq!(sandbox.read("out.ll"), first_output);

    sandbox.write("in.ll", &edited);
    assert!(report().ends_with("recomputed 1 of 3 functions (@f0)"));
    assert_eq!(sandbox.read("out.ll"), sandbox.run("opt in.ll -p common-gep"));
}

#[cfg(unix)]
#[test]
fn it_notices_a_renamed_file_with_the_same_length_and_time() {
    use std::fs::{self, File};

    let sandbox = Sandbox::new(REDUNDANT);
    let process = sandbox.command("watch in.ll -o out.ll").spawn().unwrap();
    let mut watcher = Watcher { process };
    let lines = BufReader::new(watcher.process.stderr.take().unwrap()).lines();
    let mut reports = lines.map(Result::unwrap).filter(|line| line.starts_with("wrote"));
    reports.next().unwrap();

    sandbox.write("new.ll", &REDUNDANT.replace("@f", "@g"));
    let modified = fs::metadata(sandbox.path("in.ll")).unwrap().modified().unwrap();
    File::open(sandbox.path("new.ll")).unwrap().set_modified(modified).unwrap();
    fs::rename(sandbox.path("new.ll"), sandbox.path("in.ll")).unwrap();
    reports.next().unwrap();
    assert!(sandbox.read("out.ll").contains("@g"));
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
