; One valid function with every kind of instruction, for tests to damage.
%pair = type { i32, [2 x float] }

declare i32 @callee(i32)
declare i32 @personality(...)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1 immarg)

define i32 @f(i32 %n, i1 %c, ptr %p, float %x, <2 x i32> %v, %pair %s) personality ptr @personality !dbg !2 {
entry:
  %slot = alloca %pair, align 4
  call void @llvm.lifetime.start.p0(ptr %slot)
  call void @llvm.memcpy.p0.p0.i32(ptr %slot, ptr %p, i32 12, i1 false)
  %field = getelementptr inbounds %pair, ptr %slot, i32 0, i32 1, i32 %n
  %loaded = load float, ptr %field, align 4, !dbg !5
  store float %loaded, ptr %p, align 4, !dbg !6
  fence acquire
  %swapped = cmpxchg ptr %p, i32 %n, i32 0 acq_rel monotonic, align 4
  %old = atomicrmw add ptr %p, i32 1 seq_cst, align 4
  %negated = fneg float %x
  %sum = add nsw i32 %n, %old
    #dbg_value(i32 %sum, !3, !DIExpression(), !5)
    #dbg_label(!4, !6)
  %narrow = trunc i32 %sum to i8
  %bits = bitcast float %negated to i32
  %less = icmp slt i32 %sum, %bits
  %ordered = fcmp ord float %x, %loaded
  %chosen = select i1 %less, i32 %sum, i32 %bits
  %frozen = freeze i32 %chosen
  %lane = extractelement <2 x i32> %v, i8 %narrow
  %inserted = insertelement <2 x i32> %v, i32 %lane, i64 0
  %shuffled = shufflevector <2 x i32> %v, <2 x i32> %inserted, <3 x i32> <i32 3, i32 poison, i32 0>
  %member = extractvalue %pair %s, 1, 0
  %updated = insertvalue %pair %s, i32 %frozen, 0
  %next = va_arg ptr %p, i32
  br i1 %c, label %choose, label %join

choose:
  switch i32 %next, label %join [
    i32 0, label %jump
    i32 1, label %join
  ]

jump:
  indirectbr ptr %p, [label %assembly, label %never]

assembly:
  callbr void asm "", "r,!i"(i32 %n) to label %join [label %never]

never:
  unreachable

join:
  %merged = phi i32 [ %n, %entry ], [ %sum, %choose ], [ %sum, %choose ], [ 0, %assembly ]
  %first = invoke i32 @callee(i32 %merged) to label %again unwind label %landing

landing:
  %exception = landingpad { ptr, i32 } cleanup catch ptr null filter [0 x ptr] zeroinitializer
  resume { ptr, i32 } %exception

again:
  %second = invoke i32 @callee(i32 %first) to label %done unwind label %cleanup

cleanup:
  %cleaning = cleanuppad within none []
  cleanupret from %cleaning unwind label %dispatch

dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller

handler:
  %catching = catchpad within %switch [ptr null]
  catchret from %catching to label %done

done:
  ret i32 %first
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!7}

!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "")
!2 = distinct !DISubprogram(name: "f", file: !1, spFlags: DISPFlagDefinition, unit: !0)
!3 = !DILocalVariable(name: "sum", scope: !2)
!4 = !DILabel(scope: !2, name: "here", file: !1, line: 2)
!5 = !DILocation(line: 1, scope: !2)
!6 = !DILocation(line: 2, scope: !2)
!7 = !{i32 2, !"Debug Info Version", i32 3}
