; An alias would leave the comdat incomplete.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
$C = comdat any
@v = linkonce_odr global i32 5, comdat($C)
define linkonce_odr i32 @f() unnamed_addr noinline comdat($C) {
 %r = add i32 2, 3
 ret i32 %r
}
define i32 @two() noinline {
 %r = add i32 2, 3
 ret i32 %r
}
define i32 @one() {
 %r = load volatile i32, ptr @v
 ret i32 %r
}
