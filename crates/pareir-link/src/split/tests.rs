//! Each test splits a small program, and reads the partitions back from their bitcode.

mod placement;
mod rejoining;
mod stability;

use std::num::NonZeroUsize;

use pareir_ir::{Context, Module};

use super::{PartitionCount, Partitions, Purpose};

const LINUX: &str = "target triple = \"x86_64-unknown-linux-gnu\"\n";

/// So many that no two groups of a test share a partition by chance.
const MANY: PartitionCount = PartitionCount::Exactly(NonZeroUsize::new(997).unwrap());

fn split<'cx>(
    cx: &'cx Context,
    text: &str,
    purpose: Purpose,
    count: PartitionCount,
) -> Partitions<'cx> {
    let triple = if text.contains("target triple") { "" } else { LINUX };
    let program = pareir_text::read(cx, format!("{triple}{text}").as_bytes()).unwrap();
    Partitions::new(cx, program, purpose, count)
}

/// Of the partitions that are not empty.
fn bitcode(partitions: &Partitions) -> Vec<Vec<u8>> {
    let encode = |index| {
        let mut bytes = Vec::new();
        let encoded = pareir_bitcode::encode(partitions.cx, &partitions.module(index)).unwrap();
        encoded.write_to(&mut bytes).unwrap();
        bytes
    };
    (0..partitions.count()).filter(|&index| !partitions.is_empty(index)).map(encode).collect()
}

fn modules(partitions: &Partitions) -> Vec<Module> {
    let read = |bytes: &Vec<u8>| pareir_bitcode::read(partitions.cx, bytes).unwrap();
    bitcode(partitions).iter().map(read).collect()
}

fn print(cx: &Context, module: &Module) -> String {
    assert_eq!(pareir_ir::verify_module(cx, module), []);
    let mut text = Vec::new();
    pareir_text::write(cx, module, &mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    let is_content = |line: &&str| {
        !line.is_empty() && !line.starts_with("target ") && !line.starts_with("source_filename")
    };
    text.lines().filter(is_content).map(|line| format!("{line}\n")).collect()
}

fn texts(text: &str, purpose: Purpose) -> Vec<String> {
    let cx = Context::default();
    modules(&split(&cx, text, purpose, MANY)).iter().map(|module| print(&cx, module)).collect()
}

/// A function with debug information in one unit, and a variable and an enum that it does not use.
const DESCRIBED: &str = r#"
@count = global i32 0, !dbg !5
define void @f() !dbg !3 { ret void, !dbg !11 }
define void @g() !dbg !4 { ret void, !dbg !12 }
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!9}
!llvm.ident = !{!10}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug, globals: !{!5}, enums: !{!8})
!1 = !DIFile(filename: "a.c", directory: "/", checksumkind: CSK_MD5, checksum: "00000000000000000000000000000000")
!2 = !DISubroutineType(types: !{null})
!3 = distinct !DISubprogram(name: "f", file: !1, line: 2, type: !2, spFlags: DISPFlagDefinition, unit: !0)
!4 = distinct !DISubprogram(name: "g", file: !1, line: 3, type: !2, spFlags: DISPFlagDefinition, unit: !0)
!5 = !DIGlobalVariableExpression(var: !6, expr: !DIExpression())
!6 = distinct !DIGlobalVariable(name: "count", scope: !0, file: !1, line: 1, type: !7, isDefinition: true)
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!8 = !DICompositeType(tag: DW_TAG_enumeration_type, name: "colour", baseType: !7, elements: !{})
!9 = !{i32 2, !"Debug Info Version", i32 3}
!10 = !{!"a compiler"}
!11 = !DILocation(line: 2, scope: !3)
!12 = !DILocation(line: 3, scope: !4)
"#;
