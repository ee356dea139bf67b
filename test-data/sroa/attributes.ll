target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; No vector may appear, and no float where the code had none.
define void @no_implicit_float(ptr %to, ptr %from) noimplicitfloat {
  %s = alloca [16 x i8], align 16
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %s, ptr align 16 %from, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr align 16 %to, ptr align 16 %s, i64 16, i1 false)
  ret void
}

define i32 @no_implicit_float_in_a_fill(i8 %byte) noimplicitfloat {
  %s = alloca i32, align 4
  call void @llvm.memset.p0.i64(ptr %s, i8 %byte, i64 4, i1 false)
  %v = load i32, ptr %s, align 4
  ret i32 %v
}

define float @explicit_float(float %x) noimplicitfloat {
  %s = alloca [2 x float], align 4
  %second = getelementptr i8, ptr %s, i64 4
  store float %x, ptr %second, align 4
  %v = load float, ptr %second, align 4
  ret float %v
}

; The shorter copy is outside the range.
define void @range_of_the_length(ptr %to, ptr %from) {
  %s = alloca [100 x i8], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %from, i64 range(i64 100, 200) 100, i1 false)
  store i32 7, ptr %s, align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %s, i64 100, i1 false)
  ret void
}

define i32 @must_not_be_read(ptr readnone dereferenceable(4) %p, i1 %never) {
  %s = alloca i32, align 4
  store i32 1, ptr %s, align 4
  %either = select i1 %never, ptr %p, ptr %s
  %v = load i32, ptr %either, align 4
  ret i32 %v
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
