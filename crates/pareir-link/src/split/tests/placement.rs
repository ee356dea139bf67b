//! What goes where, and how one partition reaches another.

use expect_test::{Expect, expect};
use pareir_ir::{Context, GlobalId};

use super::{DESCRIBED, MANY, split, texts};
use crate::Purpose;

#[track_caller]
fn check(text: &str, purpose: Purpose, expected: Expect) {
    expected.assert_eq(&texts(text, purpose).join("---\n"));
}

/// `expected` has the names that each partition defines, sorted, without the aliases.
#[track_caller]
fn check_homes(text: &str, expected: &[&str]) {
    let cx = Context::default();
    let partitions = split(&cx, text, Purpose::GenerateCode, MANY);
    let name = |&id: &GlobalId| partitions.program.globals[id].label.text(&cx);
    let layout = partitions.layout.as_ref().unwrap();
    let names = (layout.partitions.iter())
        .map(|partition| Vec::from_iter(partition.definitions.iter().map(name)).join(" "));
    let mut names = Vec::from_iter(names.filter(|names| !names.is_empty()));
    names.sort();
    assert_eq!(names, expected);
}

const SHARED_LOCALS: &str = r#"
@.str = private unnamed_addr constant [3 x i8] c"hi\00", align 1
@calls = internal thread_local(localexec) global i32 0, align 4
define internal fastcc void @erase(ptr %text) unnamed_addr nounwind {
  store i32 1, ptr @calls
  ret void
}
define void @f() {
  call fastcc void @erase(ptr @.str)
  ret void
}
define void @g() noinline {
  call fastcc void @erase(ptr @calls)
  call void @h(ptr @.str)
  ret void
}
define linkonce_odr void @h(ptr %text) noinline { ret void }
"#;

#[test]
fn machine_code_reaches_a_local_through_an_alias() {
    check(
        SHARED_LOCALS,
        Purpose::GenerateCode,
        expect![[r#"
        ---
        define void @f() {
          call fastcc void @erase.pareir(ptr @anon.f4a0e388abc4d141)
          ret void
        }
        @anon.f4a0e388abc4d141 = private unnamed_addr constant [3 x i8] c"hi\00", align 1
        declare hidden fastcc void @erase.pareir(ptr) unnamed_addr #0
        attributes #0 = { nounwind }
        ---
        define void @g() #0 {
          call fastcc void @erase.pareir(ptr @calls.pareir)
          call void @h(ptr @anon.f4a0e388abc4d141)
          ret void
        }
        @anon.f4a0e388abc4d141 = private unnamed_addr constant [3 x i8] c"hi\00", align 1
        declare hidden fastcc void @erase.pareir(ptr) unnamed_addr #1
        @calls.pareir = external hidden thread_local(localexec) global i32, align 4
        declare void @h(ptr) #0
        attributes #0 = { noinline }
        attributes #1 = { nounwind }
        ---
        define internal fastcc void @erase(ptr %text) unnamed_addr #0 {
          store i32 1, ptr @calls.pareir
          ret void
        }
        @calls.pareir = external hidden thread_local(localexec) global i32, align 4
        @erase.pareir = hidden unnamed_addr alias void (ptr), ptr @erase
        attributes #0 = { nounwind }
        ---
        @calls = internal thread_local(localexec) global i32 0, align 4
        @calls.pareir = hidden thread_local(localexec) alias i32, ptr @calls
        ---
        define weak_odr void @h(ptr %text) #0 {
          ret void
        }
        attributes #0 = { noinline }
    "#]],
    );
}

#[test]
fn the_optimizer_gets_promoted_locals_and_copies() {
    check(
        SHARED_LOCALS,
        Purpose::Optimize,
        expect![[r#"
            ---
            define void @f() {
              call fastcc void @erase(ptr @anon.f4a0e388abc4d141)
              ret void
            }
            define available_externally hidden fastcc void @erase(ptr %text) unnamed_addr #0 {
              store i32 1, ptr @calls
              ret void
            }
            @anon.f4a0e388abc4d141 = available_externally hidden unnamed_addr constant [3 x i8] c"hi\00", align 1
            @calls = external hidden thread_local(localexec) global i32, align 4
            attributes #0 = { nounwind }
            ---
            define void @g() #0 {
              call fastcc void @erase(ptr @calls)
              call void @h(ptr @anon.f4a0e388abc4d141)
              ret void
            }
            define available_externally hidden fastcc void @erase(ptr %text) unnamed_addr #1 {
              store i32 1, ptr @calls
              ret void
            }
            @anon.f4a0e388abc4d141 = available_externally hidden unnamed_addr constant [3 x i8] c"hi\00", align 1
            @calls = external hidden thread_local(localexec) global i32, align 4
            declare void @h(ptr) #2
            attributes #0 = { noinline }
            attributes #1 = { nounwind }
            attributes #2 = { noinline nobuiltin }
            ---
            define hidden fastcc void @erase(ptr %text) unnamed_addr #0 {
              store i32 1, ptr @calls
              ret void
            }
            @calls = external hidden thread_local(localexec) global i32, align 4
            attributes #0 = { nounwind }
            ---
            @anon.f4a0e388abc4d141 = hidden unnamed_addr constant [3 x i8] c"hi\00", align 1
            ---
            @calls = hidden thread_local(localexec) global i32 0, align 4
            ---
            define weak_odr void @h(ptr %text) #0 {
              ret void
            }
            attributes #0 = { noinline }
        "#]],
    );
}

#[test]
fn only_what_can_be_inlined_is_copied() {
    let body = "call void @external()\n".repeat(100);
    let callees = format!(
        "declare void @external()
        define void @medium() {{ {body} ret void }}
        define void @forced() alwaysinline {{ {body} {body} {body} ret void }}
        define internal void @wrapped() {{ {body} ret void }}
        define void @wrapper() {{ call void @wrapped() ret void }}
        define weak void @replaceable() {{ ret void }}
        define void @labelled() {{ call void asm \"once: nop\", \"\"() ret void }}"
    );
    let copies = |attributes: &str| {
        let names = ["medium", "forced", "wrapper", "replaceable", "labelled"];
        let calls = names.map(|name| format!("call void @{name}()\n")).concat();
        let text = format!("{callees} define void @caller() {attributes} {{ {calls} ret void }}");
        let all = texts(&text, Purpose::Optimize).concat();
        let is_copied = |name: &&str| all.contains(&format!("available_externally void @{name}("));
        Vec::from_iter(names.into_iter().filter(is_copied))
    };
    assert_eq!(copies(""), ["medium", "forced", "wrapper"]);
    assert_eq!(copies("optsize"), ["forced"]);
}

#[test]
fn a_local_stays_with_its_dominator() {
    let text = "
        define internal void @own() { ret void }
        define internal void @common() { ret void }
        define void @f() { call void @own() call void @common() ret void }
        define void @g() { call void @common() ret void }";
    check_homes(text, &["common", "g", "own f"]);
}

#[test]
fn what_an_object_file_cannot_part_stays_together() {
    let text = r#"
        $c = comdat any
        @c = linkonce_odr global i32 0, comdat
        @guard = linkonce_odr global i32 0, comdat($c)
        @label = global ptr blockaddress(@jumps, %there)
        @note = global i32 0, !associated !{ptr @noted}
        @noted = global i32 0
        @distance = global i64 sub (i64 ptrtoint (ptr @end to i64), i64 ptrtoint (ptr @start to i64))
        @start = global i8 0
        @end = global i8 0
        @first = global i32 1, section "table"
        @second = global i32 2, section "table"
        @other_name = alias void (), ptr @target
        @chosen = ifunc void (), ptr @choose
        define void @target() { ret void }
        define ptr @choose() { ret ptr null }
        define void @jumps() { br label %there
        there: ret void }"#;
    let expected = [
        "c guard",
        "chosen choose",
        "distance start end",
        "first second",
        "label jumps",
        "note noted",
        "other_name target",
    ];
    check_homes(text, &expected);
}

#[test]
fn assembly_keeps_what_only_its_file_can_see() {
    let text = r#"
        module asm ".globl open_to_all"
        module asm "open_to_all: hidden: jmp named"
        module asm ".macro pause; nop; .endm"
        declare void @open_to_all()
        declare void @hidden()
        define internal void @named() { ret void }
        define void @calls_open() { call void @open_to_all() ret void }
        define void @calls_hidden() { call void @hidden() ret void }
        define void @expands() { call void asm "pause", ""() ret void }
        define void @plain() { call void asm "1: nop", ""() ret void }
        define void @plain_too() { call void asm "1: nop", ""() ret void }"#;
    check_homes(text, &["calls_open", "named calls_hidden expands", "plain", "plain_too"]);
}

#[test]
fn constructors_stay_in_one_list_and_used_symbols_keep_their_entries() {
    let text = r#"
        @key = global i32 0
        @kept = internal global i32 0
        @llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
        @llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
          { i32, ptr, ptr } { i32 65535, ptr @b, ptr null },
          { i32, ptr, ptr } { i32 65535, ptr @a, ptr @key }]
        define void @a() { ret void }
        define internal void @b() { ret void }"#;
    check(
        text,
        Purpose::GenerateCode,
        expect![[r#"
        @key = global i32 0
        @llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @b, ptr null }, { i32, ptr, ptr } { i32 65535, ptr @a, ptr @key }]
        define internal void @b() {
          ret void
        }
        declare void @a()
        ---
        @kept = internal global i32 0
        @llvm.used = appending global [1 x ptr] [ptr @kept], section "llvm.metadata"
        ---
        define void @a() {
          ret void
        }
    "#]],
    );
}

#[test]
fn each_partition_has_its_own_part_of_a_compile_unit() {
    check(
        DESCRIBED,
        Purpose::GenerateCode,
        expect![[r#"
        @count = global i32 0, !dbg !4
        !llvm.module.flags = !{!2}
        !llvm.ident = !{!3}
        !llvm.dbg.cu = !{!0}
        !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !6, emissionKind: FullDebug, globals: !5)
        !1 = distinct !DIGlobalVariable(name: "count", scope: !0, file: !6, line: 1, type: !7)
        !2 = !{i32 2, !"Debug Info Version", i32 3}
        !3 = !{!"a compiler"}
        !4 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
        !5 = !{!4}
        !6 = !DIFile(filename: "a.c", directory: "/")
        !7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
        ---
        define void @f() !dbg !1 {
          ret void, !dbg !DILocation(line: 2, scope: !1)
        }
        !llvm.module.flags = !{!2}
        !llvm.dbg.cu = !{!0}
        !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !7, emissionKind: FullDebug, enums: !6)
        !1 = distinct !DISubprogram(name: "f", file: !7, line: 2, type: !9, spFlags: DISPFlagDefinition, unit: !0)
        !2 = !{i32 2, !"Debug Info Version", i32 3}
        !3 = !{}
        !4 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
        !5 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "colour", baseType: !4, elements: !3)
        !6 = !{!5}
        !7 = !DIFile(filename: "a.c", directory: "/")
        !8 = !{null}
        !9 = !DISubroutineType(types: !8)
        ---
        define void @g() !dbg !1 {
          ret void, !dbg !DILocation(line: 3, scope: !1)
        }
        !llvm.module.flags = !{!2}
        !llvm.dbg.cu = !{!0}
        !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !3, emissionKind: FullDebug)
        !1 = distinct !DISubprogram(name: "g", file: !3, line: 3, type: !5, spFlags: DISPFlagDefinition, unit: !0)
        !2 = !{i32 2, !"Debug Info Version", i32 3}
        !3 = !DIFile(filename: "a.c", directory: "/")
        !4 = !{null}
        !5 = !DISubroutineType(types: !4)
    "#]],
    );
}

#[test]
fn every_wasm_partition_has_the_features_of_the_program() {
    let text = r#"
        target triple = "wasm32-unknown-wasi"
        @data = thread_local global i32 0
        define void @f() "target-features"="+atomics,+bulk-memory" { ret void }"#;
    let partitions = texts(text, Purpose::GenerateCode);
    assert_eq!(partitions.len(), 3);
    assert!(partitions.iter().all(|text| text.contains("+atomics,+bulk-memory")));
    assert!(partitions.iter().all(|text| text.contains("[1 x ptr] [ptr @.carrier.0.pareir]")));
}

#[test]
fn the_aliases_of_two_modules_differ() {
    let cx = Context::default();
    let aliases =
        |text: &str| split(&cx, text, Purpose::GenerateCode, MANY).with_unique_aliases().aliases();
    let first = aliases(SHARED_LOCALS);
    let second = aliases(&SHARED_LOCALS.replace("@f(", "@f2(").replace("@g(", "@g2("));
    assert_eq!(first.len(), 2);
    assert!(first.iter().all(|alias| !second.contains(alias)));
}

#[test]
fn a_local_memcpy_stays_local_and_with_all_code() {
    let text = "
        @hook = global ptr @memcpy
        define internal ptr @memcpy(ptr %to, ptr %from, i64 %count) { ret ptr %to }
        define void @f() { ret void }
        define void @g() { ret void }";
    let partitions = texts(text, Purpose::GenerateCode);
    assert_eq!(partitions.len(), 1);
    assert!(partitions[0].contains("define internal ptr @memcpy("));
    assert!(texts(&text.replace("internal ", ""), Purpose::GenerateCode).len() > 1);
}
