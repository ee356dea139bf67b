; Typed pointers, debug intrinsics and the constant expressions of LLVM 14.
%List = type { %List*, void (i32, ...)*, i8 addrspace(2)** }

@head = global %List { %List* @head, void (i32, ...)* null, i8 addrspace(2)** null }
@table = constant { [2 x i8*] } zeroinitializer
@point = global i8** getelementptr inbounds ({ [2 x i8*] }, { [2 x i8*] }* @table, i32 0, inrange i32 0, i32 1)
@choice = global i64 select (i1 icmp ult (i64 ptrtoint (%List* @head to i64), i64 64), i64 udiv exact (i64 ptrtoint (%List* @head to i64), i64 8), i64 0)

define %List* @next(%List* nocapture %list) argmemonly !dbg !3 {
  %slot = alloca i32
  %bytes = bitcast i32* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %bytes)
  %link = getelementptr %List, %List* %list, i64 0, i32 0
  %next = load %List*, %List** %link
  tail call void @llvm.dbg.value(metadata %List* %next, metadata !4, metadata !DIExpression()), !dbg !5
  call void @llvm.dbg.value(metadata !DIArgList(i32 1), metadata !4, metadata !DIExpression(DW_OP_LLVM_arg, 0)) nounwind, !dbg !5
  call void bitcast (%List* (%List*)* @next to void (i8*)*)(i8* %bytes), !dbg !5
  ret %List* %next
}

declare void @llvm.lifetime.start.p0i8(i64 immarg, i8* nocapture)
declare void @llvm.dbg.value(metadata, metadata, metadata)

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}

!0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "list.c", directory: "/src")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "next", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DILocalVariable(name: "next", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
