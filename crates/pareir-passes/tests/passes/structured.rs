//! What the passes on structured pointers leave in a whole module.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;

use expect_test::expect;
use pareir_ir::Context;

use crate::{pipeline, read, run};

fn optimized(text: &str, passes: &str) -> String {
    let cx = Context::default();
    let passes = pipeline(passes);
    let mut module = read(&cx, "the input", text);
    let bodies = (module.definitions()).filter_map(|(id, definition)| {
        Some((id, Arc::new(run(&cx, &passes, &definition.body).body?)))
    });
    module.install_bodies(&cx, bodies.collect());
    passes
        .iter()
        .filter_map(|pass| pass.module_step())
        .for_each(|step| module.edit(&cx, |editor| step(&cx, editor)));
    let mut output = Vec::new();
    pareir_text::write(&cx, &module, &mut output).unwrap();
    let output = String::from_utf8(output).unwrap();
    read(&cx, "the output", &output);
    output
}

/// Each of these has a variable index, or is chosen by a select and then indexed.
#[test]
fn no_splittable_aggregate_is_left_in_the_cases() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test-data/cases/structured");
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut cases = Vec::from_iter(paths.filter(|path| path.extension() == Some("ll".as_ref())));
    cases.sort();
    let mut left = String::new();
    for case in cases {
        let output = optimized(&std::fs::read_to_string(&case).unwrap(), "logical-sroa");
        let allocations = output.lines().filter_map(|line| line.split_once(" = call elementtype("));
        let aggregates = allocations.filter(|(_, ty)| ty.starts_with(['%', '[', '{', '<']));
        write!(left, "{}:", case.file_stem().unwrap().display()).unwrap();
        for (name, rest) in aggregates {
            let (ty, _) = rest.split_once(')').unwrap();
            write!(left, " {} is {ty};", name.trim()).unwrap();
        }
        left.push('\n');
    }
    expect![[r#"
        flags-vector-spelling: %s.0 is [3 x i32];
        flat-struct:
        index-in-two-widths:
        logical-module: %s.1 is [256 x i32];
        nested-struct:
        phi-and-select: %s.0 is %Two; %s.1 is %Two;
    "#]]
    .assert_eq(&left);
}

#[test]
fn lowering_drops_the_flag_and_the_declarations_that_nothing_calls() {
    let input = r#"
        define ptr @f() {
          %s = call elementtype(<8 x i1>) ptr @llvm.structured.alloca.p0()
          %bit = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(<8 x i1>) %s, i32 1)
          ret ptr %bit
        }
        declare ptr @llvm.structured.alloca.p0()
        declare ptr @llvm.structured.gep.p0(ptr, ...)
        declare ptr @llvm.structured.gep.p0.v1i32(ptr, <1 x i32>, ...)
        !llvm.module.flags = !{!0, !1}
        !0 = !{i32 1, !"require-logical-pointer", i32 1}
        !1 = !{i32 1, !"wchar_size", i32 4}
    "#;
    expect![[r#"

        define ptr @f() {
          %s = alloca <8 x i1>
          %bit = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(<8 x i1>) %s, i32 1)
          ret ptr %bit
        }

        declare ptr @llvm.structured.gep.p0(ptr, ...)

        !llvm.module.flags = !{!1}

        !0 = !{i32 1, !"require-logical-pointer", i32 1}
        !1 = !{i32 1, !"wchar_size", i32 4}
    "#]]
    .assert_eq(&optimized(input, "lower-structured"));
}
