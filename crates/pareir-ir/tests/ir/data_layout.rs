use expect_test::{Expect, expect};
use pareir_ir::{DataLayout, Global, TypeLayout};

use crate::Fixture;

const TYPES: &[&str] = &[
    "i1",
    "i24",
    "i64",
    "i65",
    "i256",
    "double",
    "x86_fp80",
    "fp128",
    "ptr",
    "ptr addrspace(270)",
    "ptr addrspace(9)",
    "<3 x i1>",
    "<3 x i32>",
    "<3 x ptr>",
    "[3 x i24]",
    "[0 x i64]",
    "{}",
    "{ i8 }",
    "{ i8, i64, i8 }",
    "<{ i8, i64, i8 }>",
    "{ i8, { i8 }, [2 x { i16, i8 }], <2 x double> }",
];

/// Shows each type's size, alignment and field offsets. The goldens are the values to which LLVM 22
/// folds `getelementptr` on null.
fn check(header: &str, types: &[&str], expected: Expect) {
    let globals =
        types.iter().enumerate().map(|(at, ty)| format!("@g{at} = external global {ty}\n"));
    let Fixture { cx, module } =
        Fixture::new(&format!("{header}\n{}", globals.collect::<String>()));
    let describe = |(name, global): (&&str, &Global)| {
        let Some(TypeLayout { size, align, .. }) = module.target.layout_of(&cx, global.value_type)
        else {
            return format!("{name}: no size\n");
        };
        let fields = module.target.struct_layout(&cx, global.value_type);
        let offsets = fields.map_or(String::new(), |fields| format!(", {:?}", fields.offsets));
        format!("{name}: size {size}, align {}{offsets}\n", align.bytes())
    };
    expected
        .assert_eq(&types.iter().zip(module.globals.values()).map(describe).collect::<String>());
}

#[test]
fn default_layout() {
    check(
        "",
        TYPES,
        expect![[r#"
        i1: size 1, align 1
        i24: size 4, align 4
        i64: size 8, align 4
        i65: size 12, align 4
        i256: size 32, align 4
        double: size 8, align 8
        x86_fp80: size 16, align 16
        fp128: size 16, align 16
        ptr: size 8, align 8
        ptr addrspace(270): size 8, align 8
        ptr addrspace(9): size 8, align 8
        <3 x i1>: size 1, align 1
        <3 x i32>: size 16, align 16
        <3 x ptr>: size 32, align 32
        [3 x i24]: size 12, align 4
        [0 x i64]: size 0, align 4
        {}: size 0, align 1, []
        { i8 }: size 1, align 1, [0]
        { i8, i64, i8 }: size 16, align 4, [0, 4, 12]
        <{ i8, i64, i8 }>: size 10, align 1, [0, 1, 9]
        { i8, { i8 }, [2 x { i16, i8 }], <2 x double> }: size 32, align 16, [0, 1, 2, 16]
    "#]],
    );
}

#[test]
fn x86_64() {
    let header =
        r#"target datalayout = "e-m:e-p270:32:32-i64:64-i128:128-f80:128-n8:16:32:64-S128""#;
    check(
        header,
        TYPES,
        expect![[r#"
        i1: size 1, align 1
        i24: size 4, align 4
        i64: size 8, align 8
        i65: size 16, align 16
        i256: size 32, align 16
        double: size 8, align 8
        x86_fp80: size 16, align 16
        fp128: size 16, align 16
        ptr: size 8, align 8
        ptr addrspace(270): size 4, align 4
        ptr addrspace(9): size 8, align 8
        <3 x i1>: size 1, align 1
        <3 x i32>: size 16, align 16
        <3 x ptr>: size 32, align 32
        [3 x i24]: size 12, align 4
        [0 x i64]: size 0, align 8
        {}: size 0, align 1, []
        { i8 }: size 1, align 1, [0]
        { i8, i64, i8 }: size 24, align 8, [0, 8, 16]
        <{ i8, i64, i8 }>: size 10, align 1, [0, 1, 9]
        { i8, { i8 }, [2 x { i16, i8 }], <2 x double> }: size 32, align 16, [0, 1, 2, 16]
    "#]],
    );
}

#[test]
fn narrow_pointers_and_aligned_aggregates() {
    let header = r#"target datalayout = "E-p:32:32-i64:32-f64:32:64-f80:32-v128:64:128-a:32-n32""#;
    check(
        header,
        TYPES,
        expect![[r#"
        i1: size 1, align 1
        i24: size 4, align 4
        i64: size 8, align 4
        i65: size 12, align 4
        i256: size 32, align 4
        double: size 8, align 4
        x86_fp80: size 12, align 4
        fp128: size 16, align 16
        ptr: size 4, align 4
        ptr addrspace(270): size 4, align 4
        ptr addrspace(9): size 4, align 4
        <3 x i1>: size 1, align 1
        <3 x i32>: size 16, align 16
        <3 x ptr>: size 16, align 16
        [3 x i24]: size 12, align 4
        [0 x i64]: size 0, align 4
        {}: size 0, align 4, []
        { i8 }: size 4, align 4, [0]
        { i8, i64, i8 }: size 16, align 4, [0, 4, 12]
        <{ i8, i64, i8 }>: size 10, align 1, [0, 1, 9]
        { i8, { i8 }, [2 x { i16, i8 }], <2 x double> }: size 32, align 8, [0, 4, 8, 16]
    "#]],
    );
}

#[test]
fn a_triple_implies_a_layout_if_we_know_it() {
    let types = &["ptr", "{ i8, i64, i128 }"];
    check(
        r#"target triple = "x86_64-unknown-linux-gnu""#,
        types,
        expect![[r#"
        ptr: size 8, align 8
        { i8, i64, i128 }: size 32, align 16, [0, 8, 16]
    "#]],
    );
    check(
        r#"target triple = "wasm32-unknown-wasi""#,
        types,
        expect![[r#"
        ptr: size 4, align 4
        { i8, i64, i128 }: size 32, align 16, [0, 8, 16]
    "#]],
    );
    check(
        r#"target triple = "avr""#,
        types,
        expect![[r#"
        ptr: no size
        { i8, i64, i128 }: no size
    "#]],
    );
}

#[test]
fn types_without_a_fixed_size() {
    let types = &["%opaque", "{ i8, %opaque }", "[4611686018427387904 x i64]"];
    check(
        "%opaque = type opaque",
        types,
        expect![[r#"
        %opaque: no size
        { i8, %opaque }: no size
        [4611686018427387904 x i64]: no size
    "#]],
    );
}

#[test]
fn malformed_layouts() {
    let texts =
        ["e-", "x", "i32", "i32:7", "i32:24", "p:0:8", "p:32:32:32:64", "m:", "i99999999:8"];
    let errors = texts.map(|text| DataLayout::parse(text).unwrap_err() + "\n");
    expect![[r#"
        invalid data layout component ``
        invalid data layout component `x`
        invalid data layout component `i32`
        invalid data layout component `i32:7`
        invalid data layout component `i32:24`
        invalid data layout component `p:0:8`
        invalid data layout component `p:32:32:32:64`
        invalid data layout component `m:`
        invalid data layout component `i99999999:8`
    "#]]
    .assert_eq(&errors.concat());
}

/// The goldens are what LLVM 23 gives for these layouts.
#[test]
fn byte_types_and_vectors_aligned_as_elements() {
    check(
        r#"target datalayout = "e-ve-v128:64-i24:64-pz1:32:32-po2:16:16""#,
        &["b8", "b24", "b64", "<2 x i32>", "<4 x i32>", "<8 x i32>", "ptr addrspace(2)"],
        expect![[r#"
            b8: size 1, align 1
            b24: size 8, align 8
            b64: size 8, align 4
            <2 x i32>: size 8, align 4
            <4 x i32>: size 16, align 8
            <8 x i32>: size 32, align 4
            ptr addrspace(2): size 2, align 2
        "#]],
    );
}
