declare void @llvm.lifetime.start.p0i8(i64, i8*)
declare void @llvm.lifetime.end.p0i8(i64, i8*)
declare void @llvm.dbg.declare(metadata, metadata, metadata)

define i32 @markers_and_intrinsics(i32 %a) !dbg !5 {
  %x = alloca i32
  %unused = alloca [4 x i8]
  %bytes = bitcast i32* %x to i8*
  %first = getelementptr [4 x i8], [4 x i8]* %unused, i64 0, i64 0
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %bytes)
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %first)
  call void @llvm.dbg.declare(metadata i32* %x, metadata !7, metadata !DIExpression()), !dbg !6
  store i32 %a, i32* %x
  %v = load i32, i32* %x
  call void @llvm.lifetime.end.p0i8(i64 4, i8* %bytes)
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
