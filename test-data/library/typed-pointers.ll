
define void @f(i32* %p) !dbg !3 {
  %1 = bitcast [2 x i8]* @.str to i8*
  call void @trace(i8* %1), !dbg !DILocation(line: 4, scope: !3)
  %2 = bitcast i32* %p to i8*, !dbg !5
  %3 = load i8, i8* %2, align 1, !dbg !5
  ret void, !dbg !5
}

declare void @trace(i8*)

@.str = private dso_local unnamed_addr constant [2 x i8] c"f\00", align 1

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, line: 3, scopeLine: 4, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocation(line: 5, column: 1, scope: !3)
