; Debug records, and each class of field.
define i32 @f(i32 %x, i32 %y) !dbg !4 {
  %slot = alloca i32, !DIAssignID !12
    #dbg_assign(i32 poison, !8, !DIExpression(), !12, ptr %slot, !DIExpression(), !10)
    #dbg_declare(ptr %slot, !13, !DIExpression(), !10)
    #dbg_value(!DIArgList(i32 %x, i32 %y), !8, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_stack_value), !10)
    #dbg_value(!{}, !8, !DIExpression(DW_OP_constu, 18446744073709551615, DW_OP_stack_value), !DILocation(line: 0, scope: !4))
    #dbg_label(!11, !10)
  ret i32 %x, !dbg !10
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2, !3}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, isOptimized: true, flags: "-O2", emissionKind: FullDebug, enums: !{!14})
!1 = !DIFile(filename: "f.c", directory: "/src", checksumkind: CSK_MD5, checksum: "00112233445566778899aabbccddeeff")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !{i32 7, !"debug-info-assignment-tracking", i1 true}
!4 = distinct !DISubprogram(name: "f", scope: !1, file: !1, line: 1, type: !5, flags: DIFlagPrototyped|DIFlagAllCallsDescribed, spFlags: DISPFlagDefinition | DISPFlagOptimized, unit: !0)
!5 = !DISubroutineType(types: !6)
!6 = !{!7, !7, !7}
!7 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!8 = !DILocalVariable(name: "sum", scope: !4, file: !1, line: 2, type: !7)
!9 = !GenericDINode(tag: DW_TAG_entry_point, header: "h", operands: {!7, null})
!10 = !DILocation(line: 2, column: 3, scope: !4)
!11 = !DILabel(scope: !4, name: "out", file: !1, line: 3)
!12 = distinct !DIAssignID()
!13 = !DILocalVariable(name: "other", scope: !4, file: !1, line: 2, type: !7)
!14 = !DICompositeType(tag: DW_TAG_enumeration_type, baseType: !7, size: 32, elements: !{!DIEnumerator(name: "low", value: -1)})
