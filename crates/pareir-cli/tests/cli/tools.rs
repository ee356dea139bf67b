//! What `pareir cc` and `pareir link` say when a tool is missing or too old.
#![cfg(unix)]

use std::process::Command;

use expect_test::expect;

use crate::Sandbox;

/// Makes `script` an executable called `name`. Another process writes that file, since one that any
/// thread here has open cannot be run.
fn install(sandbox: &Sandbox, name: &str, script: &str) {
    sandbox.write("script", &format!("#!/bin/sh\n{script}\n"));
    let status =
        Command::new("install").args([sandbox.path("script"), sandbox.path(name)]).status();
    assert!(status.unwrap().success());
}

#[test]
fn a_missing_compiler() {
    Sandbox::new("").check_failure(
        "cc ./clang -c main.c",
        1,
        expect![[r#"
        error: cannot run ./clang: No such file or directory (os error 2)
    "#]],
    );
}

#[test]
fn a_compiler_that_is_not_clang() {
    let sandbox = Sandbox::new("");
    install(&sandbox, "cc", "echo gcc version 12.2.0 >&2");
    sandbox.check_failure(
        "cc ./cc -c main.c",
        1,
        expect![[r#"
        error: ./cc is not clang
    "#]],
    );
}

#[test]
fn a_linker_older_than_the_compiler() {
    let sandbox = Sandbox::new("");
    install(&sandbox, "clang", r#"printf 'clang version 21.1.0\n "./ld.lld" "-o" "out"\n' >&2"#);
    install(&sandbox, "ld.lld", "echo LLD 19.1.7");
    sandbox.check_failure(
        "link ./clang main.o",
        1,
        expect![[r#"
        error: pareir link needs lld 21 or later; on Debian, install lld-21
    "#]],
    );
}
