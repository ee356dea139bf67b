; Each piece describes its fragment of the variable.
target datalayout = "e-i64:64-i128:128-f80:128-n8:16:32:64-ni:7"

define i32 @sum(i64 %both) !dbg !3 {
  %pair = alloca { i32, i32 }, align 8
    #dbg_declare(ptr %pair, !5, !DIExpression(), !7)
  store i64 %both, ptr %pair, !dbg !7
  %second = getelementptr i8, ptr %pair, i64 4
  %a = load i32, ptr %pair, !dbg !7
  %b = load i32, ptr %second, !dbg !7
  %v = add i32 %a, %b, !dbg !7
  ret i32 %v, !dbg !7
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "pair.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "sum", file: !1, line: 1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "pair", scope: !3, file: !1, line: 2, type: !6)
!6 = !DICompositeType(tag: DW_TAG_structure_type, name: "Pair", size: 64, elements: !{})
!7 = !DILocation(line: 2, scope: !3)
