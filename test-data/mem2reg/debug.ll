define i32 @variables(i1 %c, i32 %a, ptr %outside) !dbg !5 {
entry:
  %declared = alloca i32
  %half = alloca i16
  %reference = alloca ptr
  %dereferenced = alloca i32
  %assigned = alloca i32, !DIAssignID !20
    #dbg_declare(ptr %declared, !7, !DIExpression(), !6)
    #dbg_declare(ptr %half, !8, !DIExpression(), !6)
    #dbg_declare(ptr %reference, !9, !DIExpression(DW_OP_deref), !6)
    #dbg_value(ptr %dereferenced, !10, !DIExpression(DW_OP_deref), !6)
    #dbg_value(ptr %dereferenced, !11, !DIExpression(), !6)
    #dbg_assign(i1 poison, !12, !DIExpression(), !20, ptr %assigned, !DIExpression(), !6)
  store i32 1, ptr %declared
  store i16 2, ptr %half
  store ptr %outside, ptr %reference
  store i32 3, ptr %dereferenced
    #dbg_assign(i32 4, !12, !DIExpression(), !21, ptr %assigned, !DIExpression(), !6)
  br i1 %c, label %set, label %join
set:
  store i32 %a, ptr %declared
  store i32 5, ptr %assigned, !DIAssignID !22
    #dbg_assign(i32 5, !12, !DIExpression(), !22, ptr %assigned, !DIExpression(), !6)
  br label %join
join:
  %v = load i32, ptr %declared
  ret i32 %v
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!4 = !DISubroutineType(types: !{})
!5 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocation(line: 2, scope: !5)
!7 = !DILocalVariable(name: "x", scope: !5, type: !3)
!8 = !DILocalVariable(name: "half", scope: !5, type: !3)
!9 = !DILocalVariable(name: "reference", scope: !5, type: !3)
!10 = !DILocalVariable(name: "dereferenced", scope: !5, type: !3)
!11 = !DILocalVariable(name: "address", scope: !5)
!12 = !DILocalVariable(name: "assigned", scope: !5, type: !3)
!20 = distinct !DIAssignID()
!21 = distinct !DIAssignID()
!22 = distinct !DIAssignID()
