; The scale of a fixed-point product must stay a constant.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
@sink = internal global i32 0
define i32 @a(i32 %x, i32 %y) {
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
  %r = call i32 @llvm.umul.fix.i32(i32 %x, i32 %y, i32 1)
  ret i32 %r
}
define i32 @b(i32 %x, i32 %y) {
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
  %r = call i32 @llvm.umul.fix.i32(i32 %x, i32 %y, i32 2)
  ret i32 %r
}
declare i32 @llvm.umul.fix.i32(i32,i32,i32 immarg)
