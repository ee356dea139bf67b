define internal void @apply(i32 %unused, ptr %callback, i32 %kept) !dbg !4 {
    #dbg_value(i32 %unused, !6, !DIExpression(), !9)
    #dbg_value(ptr %callback, !7, !DIExpression(), !9)
    #dbg_value(i32 %kept, !8, !DIExpression(), !9)
  call void %callback(i32 %kept)
  ret void
}

define void @target(i32 %x) !dbg !5 {
  ret void
}

define void @main(i32 %x) {
  call void @apply(i32 %x, ptr @target, i32 %x)
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = !DISubroutineType(types: !{null})
!4 = distinct !DISubprogram(name: "apply", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!5 = distinct !DISubprogram(name: "target", file: !1, type: !3, spFlags: DISPFlagDefinition, unit: !0)
!6 = !DILocalVariable(name: "unused", arg: 1, scope: !4)
!7 = !DILocalVariable(name: "callback", arg: 2, scope: !4)
!8 = !DILocalVariable(name: "kept", arg: 3, scope: !4)
!9 = !DILocation(line: 1, scope: !4)
