; passes: common-gep
declare void @use(...)

define void @shared(ptr %p, i64 %i) !dbg !4 {
  %a = getelementptr i32, ptr %p, i64 %i, !dbg !DILocation(line: 2, column: 3, scope: !4)
  %b = getelementptr i32, ptr %p, i64 %i, !dbg !DILocation(line: 2, column: 9, scope: !4)
    #dbg_value(ptr %b, !5, !DIExpression(), !DILocation(line: 2, scope: !4))
  call void (...) @use(ptr %a, ptr %b)
  ret void
}

define void @hoisted(ptr %p, i64 %i) !dbg !6 {
entry:
  br label %loop
loop:
  %a = getelementptr i32, ptr %p, i64 %i, !dbg !DILocation(line: 7, column: 3, scope: !6)
  call void (...) @use(ptr %a)
  br label %loop
}

define void @gone_from_before_a_debug_use(ptr %p, i64 %i, i1 %c) !dbg !7 {
entry:
  %sunk = getelementptr i32, ptr %p, i64 %i
    #dbg_value(ptr %sunk, !8, !DIExpression(), !9)
  %field = getelementptr i32, ptr %p, i64 2, !dbg !DILocation(line: 12, scope: !7)
    #dbg_value(ptr %field, !8, !DIExpression(DW_OP_LLVM_fragment, 0, 64), !9)
  %only.debug = getelementptr i32, ptr %p, i64 -1
    #dbg_declare(ptr %only.debug, !10, !DIExpression(), !9)
  br i1 %c, label %then, label %done
then:
  store ptr %sunk, ptr %field, !dbg !DILocation(line: 14, scope: !7)
    #dbg_value(ptr %sunk, !8, !DIExpression(), !9)
  br label %done
done:
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{})
!4 = distinct !DISubprogram(name: "shared", file: !1, type: !3, unit: !0)
!5 = !DILocalVariable(name: "b", scope: !4)
!6 = distinct !DISubprogram(name: "hoisted", file: !1, type: !3, unit: !0)
!7 = distinct !DISubprogram(name: "gone", file: !1, type: !3, unit: !0)
!8 = !DILocalVariable(name: "v", scope: !7)
!9 = !DILocation(line: 11, scope: !7)
!10 = !DILocalVariable(name: "w", scope: !7)
