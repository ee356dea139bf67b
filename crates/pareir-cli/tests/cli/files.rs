//! Inputs and outputs that are more than a plain file.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use expect_test::expect;

use crate::{REDUNDANT, Sandbox, redundant_functions};

#[test]
fn permissions_are_those_of_any_other_write() {
    let sandbox = Sandbox::new(REDUNDANT);
    let mode = |name| fs::metadata(sandbox.path(name)).unwrap().permissions().mode() & 0o777;
    sandbox.run("opt in.ll -o out.ll");
    assert_eq!(mode("out.ll"), mode("in.ll"));

    fs::set_permissions(sandbox.path("out.ll"), fs::Permissions::from_mode(0o604)).unwrap();
    sandbox.run("opt in.ll -o out.ll");
    assert_eq!(mode("out.ll"), 0o604);
    assert_eq!(sandbox.files(), ["in.ll", "out.ll"]);
}

#[test]
fn links_are_written_through() {
    let sandbox = Sandbox::new(REDUNDANT);
    fs::create_dir(sandbox.path("sub")).unwrap();
    symlink("sub/second", sandbox.path("first")).unwrap();
    symlink("../target.ll", sandbox.path("sub/second")).unwrap();
    // The link dangles the first time.
    for passes in ["verify", "common-gep"] {
        sandbox.run(&format!("opt in.ll -p {passes} -o first"));
        assert_eq!(sandbox.read("target.ll"), sandbox.run(&format!("opt in.ll -p {passes}")));
        assert!(sandbox.path("first").is_symlink() && sandbox.path("sub/second").is_symlink());
    }
    symlink("cycle", sandbox.path("cycle")).unwrap();
    assert_eq!(sandbox.pipe("opt in.ll -o cycle", "").status, 1);
    sandbox.check_failure(
        "opt in.ll -o sub",
        1,
        expect![[r#"
        error: cannot write sub: Is a directory (os error 21)
    "#]],
    );
}

#[test]
fn a_named_pipe_is_written_in_place() {
    let sandbox = Sandbox::new(REDUNDANT);
    assert!(Command::new("mkfifo").arg(sandbox.path("pipe")).status().unwrap().success());
    let mut child = sandbox.command("opt in.ll -o pipe").spawn().unwrap();
    assert_eq!(sandbox.read("pipe"), sandbox.run("opt in.ll"));
    assert!(child.wait().unwrap().success() && !sandbox.path("pipe").is_file());
}

#[test]
fn a_redirected_descriptor_is_appended_to() {
    let sandbox = Sandbox::new(REDUNDANT);
    fs::write(sandbox.path("log"), "earlier\n").unwrap();
    let log = fs::File::options().append(true).open(sandbox.path("log")).unwrap();
    assert!(sandbox.command("opt in.ll -o /dev/fd/1").stdout(log).status().unwrap().success());
    assert_eq!(sandbox.read("log"), format!("earlier\n{}", sandbox.run("opt in.ll")));
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    // The output is more than a pipe holds, so writing it fails even while a forked child has the
    // other end.
    let sandbox = Sandbox::new(redundant_functions(2000));
    for arguments in ["opt in.ll", "show gep-classes in.ll --format json"] {
        let mut child = sandbox.command(arguments).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_eq!(output.stderr, b"");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn an_input_that_is_cut_short_while_it_is_read_is_an_error() {
    let sandbox = Sandbox::new(redundant_functions(200_000));
    let mut process = sandbox.command("opt in.ll -j4 -o out.ll").spawn().unwrap();
    let maps = format!("/proc/{}/maps", process.id());
    while !fs::read_to_string(&maps).unwrap().contains("in.ll") {
        assert!(process.try_wait().unwrap().is_none(), "it ended before the file was cut");
    }
    sandbox.write("in.ll", "");
    let output = process.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(output.stderr, b"error: in.ll changed while it was being read\n");
    assert_eq!(sandbox.files(), ["in.ll"]);
}
