//! Bad input and bad usage.

use expect_test::expect;

use crate::{REDUNDANT, Sandbox};

#[test]
fn bad_input_leaves_the_output_alone() {
    let sandbox = Sandbox::new(REDUNDANT.replace("store ptr %a", "stor ptr %a"));
    sandbox.write("out.ll", "precious");
    sandbox.check_failure(
        "opt in.ll -o out.ll --stats stats.json",
        1,
        expect![[r#"
        error: expected an instruction, found `stor`
         --> in.ll:4:3
          |
        4 |   stor ptr %a, ptr %b
          |   ^
    "#]],
    );
    assert_eq!(sandbox.read("out.ll"), "precious");
}

#[test]
fn an_invalid_body() {
    let sandbox = Sandbox::new(REDUNDANT.replacen("ptr %p, i64 %i\n", "ptr %b, i64 %i\n", 1));
    sandbox.check_failure(
        "verify in.ll",
        1,
        expect![[r#"
        error: `%b` is used before it is defined
         --> in.ll:2:3
          |
        2 |   %a = getelementptr i32, ptr %b, i64 %i
          |   ^
    "#]],
    );
}

#[test]
fn input_that_ends_early() {
    Sandbox::new("define void @f() {\n").check_failure(
        "verify in.ll",
        1,
        expect![[r#"
        error: this `{` is never closed
         --> in.ll:1:18
          |
        1 | define void @f() {
          |                  ^
    "#]],
    );
    Sandbox::new("define void @f(").check_failure(
        "verify in.ll",
        1,
        expect![[r#"
        error: this `(` is never closed
         --> in.ll:1:15
          |
        1 | define void @f(
          |               ^
    "#]],
    );
}

#[test]
fn a_huge_line_is_cut_around_the_column() {
    let zeros = "i8 0, ".repeat(50_000);
    let sandbox = Sandbox::new(format!("@\"é\" = global [100001 x i8] [{zeros}oops, {zeros}]"));
    sandbox.check_failure("verify in.ll", 1, expect![[r#"
        error: expected a type, found `oops`
         --> in.ll:1:300030
          |
        1 | ... 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, oops, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, ...
          |                                                                    ^
    "#]]);
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    Sandbox::new(b"\t\x1b[2J\xff\x00\r\x07").check_failure(
        "verify in.ll",
        1,
        expect![[r#"
        error: this `[` is never closed
         --> in.ll:1:3
          |
        1 |     ␛[2J�␀␍␇
          |      ^
    "#]],
    );
}

#[test]
fn bitcode() {
    Sandbox::new(b"BC\xC0\xDE\x35\x14").check_failure(
        "verify in.ll",
        1,
        expect![[r#"
            error: in.ll: at byte 4: a block is longer than what is left: the file is cut off or damaged (its producer is not known)
        "#]],
    );
}

#[test]
fn missing_things() {
    let sandbox = Sandbox::new(REDUNDANT);
    sandbox.check_failure(
        "show cfg in.ll --function g",
        1,
        expect![[r#"
        error: `@g` is not in the module
    "#]],
    );
    if cfg!(unix) {
        sandbox.check_failure(
            "opt absent.ll",
            1,
            expect![[r#"
            error: cannot read absent.ll: No such file or directory (os error 2)
        "#]],
        );
        sandbox.check_failure(
            "opt .",
            1,
            expect![[r#"
            error: cannot read .: Is a directory (os error 21)
        "#]],
        );
        sandbox.check_failure(
            "opt in.ll -o out.ll --stats absent/stats.json",
            1,
            expect![[r#"
            error: cannot write absent/stats.json: No such file or directory (os error 2)
        "#]],
        );
    }
}

#[test]
fn bad_usage() {
    let sandbox = Sandbox::new(REDUNDANT);
    sandbox.check_failure("opt in.ll -p common-gep<fast>", 2, expect![[r#"
        error: invalid value 'common-gep<fast>' for '--passes <PIPELINE>': `common-gep` has no option `fast`; it has hoist, speculate, separate-constants, which `no-` turns off

        For more information, try '--help'.
    "#]]);
    sandbox.check_failure(
        "opt in.ll --skip [",
        2,
        expect![[r#"
        error: error parsing glob '[': unclosed character class; missing ']'
    "#]],
    );
    sandbox.check_failure(
        "opt in.ll -j 0",
        2,
        expect![[r#"
        error: invalid value '0' for '--threads <THREADS>': 0 is not in 1..=1024

        For more information, try '--help'.
    "#]],
    );
}

#[test]
fn an_object_file_is_named_as_one() {
    Sandbox::new("\x7fELF\x02\x01[").check_failure(
        "opt in.ll -o out.ll",
        1,
        expect![[r#"
        error: in.ll: this is an object file or an archive, not LLVM IR; compile with -emit-llvm
    "#]],
    );
}
