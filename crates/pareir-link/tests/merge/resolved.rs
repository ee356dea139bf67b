//! Merging as a linker decided, and internalizing.

use expect_test::{Expect, expect};
use pareir_ir::Context;
use pareir_link::{
    Input, Resolution, ResolvedInput, TypeNames, internalize, merge, merge_resolved,
};

use crate::{describe, read_inputs};

/// Each input has a list such as `main,plx puts,`, in lld's letters: `p` for prevails, `l` for
/// final, `x` for visible and `r` for redefined.
fn check(text: &str, resolutions: &[&str], expected: Expect) {
    let cx = Context::default();
    let parse = |entry: &str| {
        let (name, letters) = entry.split_once(',').unwrap();
        let [prevails, is_final, is_visible, is_redefined] =
            ['p', 'l', 'x', 'r'].map(|letter| letters.contains(letter));
        (cx.name(name), Resolution { prevails, is_final, is_visible, is_redefined })
    };
    let resolve = |(input, list): (Input, &&str)| ResolvedInput {
        input,
        symbols: list.split_whitespace().map(parse).collect(),
        is_compiled_apart: false,
    };
    let inputs = read_inputs(&cx, text).into_iter().zip(resolutions).map(resolve).collect();
    expected.assert_eq(&describe(&cx, merge_resolved(&cx, inputs)));
}

#[test]
fn keeps_what_prevails_and_hides_what_is_unseen() {
    check(
        r#"; --- a.ll
        @weak = weak global i32 1
        @seen = linkonce_odr unnamed_addr constant i32 1
        @compared = unnamed_addr constant i32 1
        @wrapped = dso_local global i32 1
        @native = weak global i32 1
        @inlinable = linkonce_odr constant i32 1
        @common = common global i32 0, align 4
        @used = global i32 1
        @"\01escaped" = global i32 1
        @maybe = extern_weak global i32
        @llvm.used = appending global [3 x ptr] [ptr @used, ptr @native, ptr @maybe]
        define void @memcpy() { ret void }
        define void @__udivdi3() { ret void }
        ; --- b.ll
        @weak = weak global i32 2
        @seen = external hidden unnamed_addr constant i32
        @compared = external constant i32
        @common = common global i64 0, align 16
        @maybe = external global i32"#,
        &[
            "weak,l seen,plx compared,pl wrapped,plr native,lx inlinable,x common,plx used,pl \
             escaped,pl maybe,x memcpy,pl __udivdi3,pl",
            "weak,pl seen,lx compared,l common,lx maybe,x",
        ],
        expect![[r#"
            source_filename = "ld-temp.o"

            @wrapped = weak global i32 1
            @native = external dso_local global i32
            @inlinable = available_externally constant i32 1
            @used = dso_local global i32 1
            @"\01escaped" = internal dso_local global i32 1
            @llvm.used = appending global [3 x ptr] [ptr @used, ptr @native, ptr @maybe]
            @weak = internal dso_local global i32 2
            @seen = weak_odr dso_local hidden unnamed_addr constant i32 1
            @compared = internal dso_local constant i32 1
            @common = common dso_local global [8 x i8] zeroinitializer, align 16
            @maybe = external global i32

            define dso_local void @memcpy() {
              ret void
            }

            define dso_local void @__udivdi3() {
              ret void
            }
        "#]],
    );
}

#[test]
fn a_comdat_goes_with_its_constructor() {
    let input = |name: &str| {
        format!(
            "; --- {name}.ll
            ${name}_own = comdat any
            $shared = comdat any
            @shared = linkonce_odr global i32 0, comdat
            @{name}_own = linkonce_odr global i32 0, comdat
            @llvm.global_ctors = appending global [1 x {{ i32, ptr, ptr }}]
                [{{ i32, ptr, ptr }} {{ i32 65535, ptr @init_{name}, ptr @shared }}]
            @llvm.used = appending global [1 x ptr] [ptr @init_{name}]
            define internal void @init_{name}() comdat($shared) {{ ret void }}\n"
        )
    };
    let inputs = input("a") + &input("b");
    check(
        &inputs,
        &["shared,plx a_own,pl", "shared,lx b_own,plx"],
        expect![[r#"
        source_filename = "ld-temp.o"

        $shared = comdat any
        $b_own = comdat any

        @a_own = internal dso_local global i32 0
        @shared = weak_odr dso_local global i32 0, comdat
        @b_own = weak_odr dso_local global i32 0, comdat
        @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init_a, ptr @shared }]
        @llvm.used = appending global [1 x ptr] [ptr @init_a]

        define internal void @init_a() comdat($shared) {
          ret void
        }
    "#]],
    );
    check(
        &inputs,
        &["shared,lx a_own,pl", "shared,lx b_own,pl"],
        expect![[r#"
            source_filename = "ld-temp.o"

            @a_own = internal dso_local global i32 0
            @b_own = internal dso_local global i32 0
            @llvm.global_ctors = appending global [0 x { i32, ptr, ptr }] zeroinitializer
        "#]],
    );
}

#[test]
fn assembly_keeps_its_names() {
    check(
        r#"; --- a.ll
        @state = internal global i32 1
        @native = internal global i32 1
        @called = global [2 x ptr] [ptr @state, ptr @native]
        ; --- b.ll
        module asm ".weak loser; loser: call called; call native"
        module asm "own_label: mov state, %eax"
        @state = internal global i32 2
        @llvm.compiler.used = appending global [2 x ptr] [ptr @state, ptr @own_label]
        declare void @own_label()"#,
        &["called,pl", "loser,lx called,l native,lx own_label,"],
        expect![[r#"
            source_filename = "ld-temp.o"

            module asm ".lto_discard loser"
            module asm ".weak loser; loser: call called; call native"
            module asm "own_label: mov state, %eax"
            module asm ".lto_discard"

            @state.953390274 = internal global i32 1
            @native.953390274 = internal global i32 1
            @called = dso_local global [2 x ptr] [ptr @state.953390274, ptr @native.953390274]
            @state = internal global i32 2
            @llvm.compiler.used = appending global [2 x ptr] [ptr @state, ptr @own_label]

            declare void @own_label()
        "#]],
    );
}

#[test]
fn drops_what_is_for_the_linker() {
    let input = |name: &str, value: u32| {
        format!(
            "; --- {name}.ll
            !llvm.dependent-libraries = !{{!0}}
            !llvm.module.flags = !{{!1, !2}}
            !0 = !{{!\"m\"}}
            !1 = !{{i32 1, !\"EnableSplitLTOUnit\", i32 {value}}}
            !2 = !{{i32 1, !\"wchar_size\", i32 4}}\n"
        )
    };
    check(
        &(input("a", 0) + &input("b", 1)),
        &["", ""],
        expect![[r#"
        source_filename = "ld-temp.o"

        !llvm.module.flags = !{!0}

        !0 = !{i32 1, !"wchar_size", i32 4}
    "#]],
    );
}

#[test]
fn refuses_resolutions_that_do_not_fit() {
    let inputs = "; --- a.ll\n@x = global i32 1\n; --- b.ll\n@x = global i32 2";
    check(
        inputs,
        &["x,p", "x,p"],
        expect![[r#"
        error: `x` prevails in both a.ll and b.ll
    "#]],
    );
    check(
        inputs,
        &["x,p", ""],
        expect![[r#"
        error: the linker did not resolve `x` of b.ll
    "#]],
    );
}

#[test]
fn a_comdat_is_internalized_as_a_whole() {
    let text = r#"; --- a.ll
        $exported = comdat any
        $code = comdat any
        $counters = comdat any
        @exported = weak_odr global ptr @code, comdat
        @companion = weak_odr global i32 0, comdat($exported)
        @counters = weak_odr hidden global i32 0, section "counters", comdat
        define weak_odr void @code() comdat {
          call void @code()
          ret void
        }"#;
    let cx = Context::default();
    let mut merged = merge(&cx, read_inputs(&cx, text), TypeNames::First).unwrap();
    internalize(&cx, &mut merged.module, |global| global.label.text(&cx) == "exported");
    expect![[r#"
        source_filename = "merged"

        $counters = comdat nodeduplicate
        $exported = comdat any

        @exported = weak_odr global ptr @code, comdat
        @companion = weak_odr global i32 0, comdat($exported)
        @counters = internal dso_local global i32 0, section "counters", comdat

        define internal dso_local void @code() {
          call void @code()
          ret void
        }
    "#]]
    .assert_eq(&describe(&cx, Ok(merged)));
}
