; Bytes that are copied in and out keep their poison apart, even where another path reads them as a pointer.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@seen = global ptr null

define internal void @relay(ptr %to, ptr %from, i1 %is_pointer) {
entry:
  %s = alloca [8 x i8], align 8
  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %from, i64 8, i1 false)
  br i1 %is_pointer, label %pointer, label %done
pointer:
  %p = load ptr, ptr %s, align 8
  store ptr %p, ptr @seen, align 8
  br label %done
done:
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %s, i64 8, i1 false)
  ret void
}

define i32 @main() {
entry:
  %from = alloca <2 x i32>, align 8
  %to = alloca <2 x i32>, align 8
  store <2 x i32> <i32 77, i32 poison>, ptr %from, align 8
  call void @relay(ptr %to, ptr %from, i1 false)
  %got = load i32, ptr %to, align 8
  %ok = icmp eq i32 %got, 77
  br i1 %ok, label %right, label %wrong
right:
  ret i32 0
wrong:
  ret i32 1
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
