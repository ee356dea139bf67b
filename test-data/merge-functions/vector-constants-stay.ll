; A caller without AVX would pass a wide vector in other registers.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
@sink = internal global i32 0
define internal void @a(ptr %p) noinline "target-features"="+avx2" {
  store volatile i32 1000, ptr @sink
  store volatile i32 1001, ptr @sink
  store volatile i32 1002, ptr @sink
  store volatile i32 1003, ptr @sink
  store volatile i32 1004, ptr @sink
  store volatile i32 1005, ptr @sink
  store volatile i32 1006, ptr @sink
  store volatile i32 1007, ptr @sink
  store volatile i32 1008, ptr @sink
  store volatile i32 1009, ptr @sink
  store volatile i32 1010, ptr @sink
  store volatile i32 1011, ptr @sink
  store volatile i32 1012, ptr @sink
  store volatile i32 1013, ptr @sink
  %v = load <8 x i32>, ptr %p, align 4
  %r = add <8 x i32> %v, <i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8>
  store <8 x i32> %r, ptr %p, align 4
  ret void
}
define internal void @b(ptr %p) noinline "target-features"="+avx2" {
  store volatile i32 1000, ptr @sink
  store volatile i32 1001, ptr @sink
  store volatile i32 1002, ptr @sink
  store volatile i32 1003, ptr @sink
  store volatile i32 1004, ptr @sink
  store volatile i32 1005, ptr @sink
  store volatile i32 1006, ptr @sink
  store volatile i32 1007, ptr @sink
  store volatile i32 1008, ptr @sink
  store volatile i32 1009, ptr @sink
  store volatile i32 1010, ptr @sink
  store volatile i32 1011, ptr @sink
  store volatile i32 1012, ptr @sink
  store volatile i32 1013, ptr @sink
  %v = load <8 x i32>, ptr %p, align 4
  %r = add <8 x i32> %v, <i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18>
  store <8 x i32> %r, ptr %p, align 4
  ret void
}
@buf = global [8 x i32] zeroinitializer
define i32 @main() {
  call void @a(ptr @buf)
  call void @b(ptr @buf)
  %r = load i32, ptr getelementptr (i32, ptr @buf, i64 7)
  ret i32 %r
}
