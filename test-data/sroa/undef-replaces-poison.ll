; Bytes that become undefined must lose the poison that they held: it would spread in a wide load.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i64 @new_lifetime(i32 %maybe_poison, i32 %x) {
  %s = alloca i64, align 8
  %high = getelementptr i8, ptr %s, i64 4
  call void @llvm.lifetime.start.p0(ptr %s)
  store i32 %maybe_poison, ptr %high, align 4
  call void @llvm.lifetime.end.p0(ptr %s)
  call void @llvm.lifetime.start.p0(ptr %s)
  store i32 %x, ptr %s, align 8
  %v = load i64, ptr %s, align 8
  ret i64 %v
}

define i32 @padding_of_a_store(i32 %maybe_poison, { i8, i16 } %pair) {
  %s = alloca i32, align 4
  store i32 %maybe_poison, ptr %s, align 4
  store { i8, i16 } %pair, ptr %s, align 4
  %v = load i32, ptr %s, align 4
  ret i32 %v
}

define void @never_written_and_copied_out(ptr %to, i32 %x) {
  %s = alloca [64 x i8], align 4
  store i32 %x, ptr %s, align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %s, i64 64, i1 false)
  ret void
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
