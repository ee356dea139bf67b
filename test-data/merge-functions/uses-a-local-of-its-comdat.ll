; A shared body outside the comdat could not use its local members.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
$C = comdat any
@sink = external global i32
@t = internal global i32 5, comdat($C)
define linkonce_odr i32 @f() unnamed_addr comdat($C) {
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
  %r = load volatile i32, ptr @t
  ret i32 %r
}
define linkonce_odr i32 @g() unnamed_addr comdat($C) {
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
  %r = load volatile i32, ptr @t
  ret i32 %r
}
define i32 @one() {
 %r = call i32 @f()
 ret i32 %r
}
