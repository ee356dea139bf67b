; A variable is described piece by piece.
target datalayout = "e-i64:64"

define i64 @pair(i32 %x) !dbg !3 {
  %s = call elementtype({ i32, i64 }) ptr @llvm.structured.alloca.p0()
    #dbg_declare(ptr %s, !4, !DIExpression(), !6)
  %a = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype({ i32, i64 }) %s, i32 0)
  %b = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype({ i32, i64 }) %s, i32 1)
  store i32 %x, ptr %a, !dbg !6
  %v = load i64, ptr %b, !dbg !6
  ret i64 %v
}

declare ptr @llvm.structured.alloca.p0()
declare ptr @llvm.structured.gep.p0(ptr, ...)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "pair.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "pair", file: !1, line: 1, type: !7, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "s", scope: !3, file: !1, line: 2, type: !5)
!5 = !DICompositeType(tag: DW_TAG_structure_type, name: "Pair", size: 128)
!6 = !DILocation(line: 2, scope: !3)
!7 = !DISubroutineType(types: !{})
