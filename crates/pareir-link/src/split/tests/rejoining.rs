//! Rejoins partitions, which a change to their text stands in for LLVM to optimize.

use expect_test::expect;
use pareir_ir::Context;

use super::{DESCRIBED, LINUX, MANY, modules, print, split};
use crate::Purpose;

fn rejoined(text: &str, optimize: impl Fn(String) -> String) -> String {
    let cx = Context::default();
    let partitions = split(&cx, text, Purpose::Optimize, MANY);
    let optimized = modules(&partitions).into_iter().map(|module| optimize(print(&cx, &module)));
    let read = |text| pareir_text::read(&cx, format!("{LINUX}{text}").as_bytes()).unwrap();
    let optimized = optimized.map(read).collect();
    print(&cx, &partitions.rejoin(optimized).unwrap())
}

const PROGRAM: &str = "
@state = internal global i32 0
define void @first() {
  call void @helper()
  call void @inline()
  ret void
}
define internal void @helper() {
  store i32 1, ptr @state
  ret void
}
define linkonce_odr void @inline() {
  ret void
}
define ptr @last() {
  call void @helper()
  ret ptr @state
}
";

#[test]
fn linkage_and_order_come_back() {
    assert_eq!(rejoined(PROGRAM, |text| text).trim(), PROGRAM.trim());
}

#[test]
fn a_promoted_function_goes_when_no_partition_calls_it() {
    let text = rejoined(PROGRAM, |text| text.replace("call void @helper()", ""));
    assert!(!text.contains("@helper") && text.contains("@state = internal"), "{text}");
}

#[test]
fn an_address_stays_significant_if_any_partition_needs_it() {
    let in_home = |text: String| text.replace("hidden global", "hidden local_unnamed_addr global");
    let only_in_home =
        |text: String| if text.contains("global i32 0") { in_home(text) } else { text };
    assert!(rejoined(PROGRAM, only_in_home).contains("@state = internal global"));
    assert!(rejoined(PROGRAM, in_home).contains("@state = internal unnamed_addr global"));
}

#[test]
fn the_copies_of_a_unit_become_one() {
    let text = rejoined(DESCRIBED, |text| text);
    let units =
        text.lines().filter(|line| line.contains("DICompileUnit") || line.contains("!llvm."));
    expect![[r#"
        !llvm.module.flags = !{!12}
        !llvm.ident = !{!0}
        !llvm.dbg.cu = !{!1}
        !1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug, enums: !17, globals: !18)"#]].assert_eq(&Vec::from_iter(units).join("\n"));
}
