; What ties these regions to their functions is not among their own operands and attributes.
; extract: labels:choose;other
; extract: unmarked:save
; extract: barrier:wait
; extract: unknown:ask
; extract: exclusive:between
declare i32 @_setjmp(ptr)
declare void @wait() noduplicate
declare ptr addrspace(4) @llvm.amdgcn.kernarg.segment.ptr()
declare i64 @llvm.aarch64.ldxr.p0(ptr)
declare i32 @llvm.aarch64.stxr.p0(i64, ptr)

define void @labels(i1 %c) {
  br label %choose
choose:
  br i1 %c, label %other, label %jump
other:
  br label %jump
jump:
  %to = phi ptr [ blockaddress(@labels, %a), %choose ], [ blockaddress(@labels, %b), %other ]
  indirectbr ptr %to, [label %a, label %b]
a:
  ret void
b:
  ret void
}

define i32 @unmarked(ptr %buffer) {
save:
  %again = call i32 @_setjmp(ptr %buffer)
  ret i32 %again
}

define void @barrier() {
wait:
  call void @wait()
  ret void
}

define ptr addrspace(4) @unknown() {
ask:
  %arguments = call ptr addrspace(4) @llvm.amdgcn.kernarg.segment.ptr()
  ret ptr addrspace(4) %arguments
}

define i32 @exclusive(ptr %p) {
  %old = call i64 @llvm.aarch64.ldxr.p0(ptr elementtype(i64) %p)
  br label %between
between:
  %new = add i64 %old, 1
  br label %finish
finish:
  %failed = call i32 @llvm.aarch64.stxr.p0(i64 %new, ptr elementtype(i64) %p)
  ret i32 %failed
}
