; The call is spelled in the dialect of the module, and the counter is marked as lost.
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128-ni:1"

define void @copy(i32* noalias %p, i32* %q, i32 %n) !dbg !3 {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %k = sext i32 %i to i64
  call void @llvm.dbg.value(metadata i32 %i, metadata !4, metadata !DIExpression()), !dbg !5
  %s = getelementptr inbounds i32, i32* %q, i64 %k
  %d = getelementptr inbounds i32, i32* %p, i64 %k
  %v = load i32, i32* %s, align 4
  store i32 %v, i32* %d, align 4, !dbg !5
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret void
}

declare void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "copy.c", directory: "/")
!3 = distinct !DISubprogram(name: "copy", file: !2, line: 1, type: !7, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocalVariable(name: "i", scope: !3, file: !2, line: 2, type: !6)
!5 = !DILocation(line: 3, scope: !3)
!6 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!7 = !DISubroutineType(types: !{})
