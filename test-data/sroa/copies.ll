; memcpy, memmove and memset.
target datalayout = "e-i64:64-i128:128-f80:128-n8:16:32:64-ni:7"

define ptr @through_temporaries(ptr %p) {
  %a = alloca [24 x i8], align 8
  %b = alloca [24 x i8], align 8
  %c = alloca [16 x i8], align 8
  %field = getelementptr i8, ptr %a, i64 8
  store ptr %p, ptr %field
  call void @llvm.memcpy.p0.p0.i64(ptr %b, ptr %a, i64 24, i1 false)
  %tail = getelementptr i8, ptr %b, i64 8
  call void @llvm.memcpy.p0.p0.i64(ptr %c, ptr %tail, i64 16, i1 false)
  %v = load ptr, ptr %c
  ret ptr %v
}

define void @overlapping_move(ptr %out, i32 %x, i32 %y) {
  %s = alloca [3 x i32]
  %second = getelementptr i32, ptr %s, i64 1
  store i32 %x, ptr %s
  store i32 %y, ptr %second
  call void @llvm.memmove.p0.p0.i64(ptr %second, ptr %s, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %out, ptr %s, i64 12, i1 false), !tbaa !0, !noalias !3
  ret void
}

define float @fills(i8 %byte) {
  %s = alloca [100 x float]
  call void @llvm.memset.p0.i64(ptr %s, i8 1, i64 400, i1 false)
  call void @llvm.memset.p0.i64(ptr %s, i8 %byte, i64 4, i1 false)
  %other = getelementptr float, ptr %s, i64 50
  %a = load float, ptr %s
  %b = load float, ptr %other
  %v = fadd float %a, %b
  ret float %v
}

define void @bulk_stays_in_memory(ptr %to, ptr %from) {
  %s = alloca [100 x i32], align 16
  call void @llvm.lifetime.start.p0(ptr %s)
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 dereferenceable(400) %s, ptr align 8 %from, i64 400, i1 false)
  store i32 7, ptr %s
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %to, ptr align 16 %s, i64 400, i1 false)
  call void @llvm.lifetime.end.p0(ptr %s)
  ret void
}

define ptr addrspace(7) @non_integral_pointer_is_loaded(ptr %from) {
  %s = alloca { i64, ptr addrspace(7) }, align 8
  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %from, i64 16, i1 false)
  %second = getelementptr i8, ptr %s, i64 8
  %v = load ptr addrspace(7), ptr %second, align 8
  ret ptr addrspace(7) %v
}

define void @non_integral_pointer(ptr %to, ptr %from) {
  %s = alloca { i64, ptr addrspace(7) }
  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %from, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %s, i64 16, i1 false)
  ret void
}

define i32 @volatile_field(i32 %x) {
  %s = alloca [2 x i32], align 8
  %second = getelementptr i32, ptr %s, i64 1
  store i64 0, ptr %s
  store volatile i32 %x, ptr %second
  %v = load i32, ptr %s
  ret i32 %v
}

define i32 @variable_length(ptr %from, i64 %len, i32 %x) {
  %s = alloca [8 x i32]
  %rest = getelementptr i32, ptr %s, i64 1
  store i32 %x, ptr %s
  call void @llvm.memcpy.p0.p0.i64(ptr %rest, ptr %from, i64 %len, i1 false)
  %v = load i32, ptr %s
  ret i32 %v
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

!0 = !{!1, !1, i64 0}
!1 = !{!"triple", !2, i64 0}
!2 = !{!"root"}
!3 = !{!4}
!4 = distinct !{!4, !5}
!5 = distinct !{!5}
