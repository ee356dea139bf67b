; Without `align`, a result in memory would take the alignment of its type.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
@sink = internal global i32 0
define void @a(ptr sret(<4 x float>) align 16 %p, <4 x float> %v) unnamed_addr noinline {
  store <4 x float> %v, ptr %p, align 1
  ret void
}
define void @b(ptr sret([16 x i8]) align 1 %p, <4 x float> %v) unnamed_addr noinline {
  store <4 x float> %v, ptr %p, align 1
  ret void
}
@buf = global [32 x i8] zeroinitializer, align 16
define i32 @main() {
  call void @b(ptr sret([16 x i8]) align 1 getelementptr (i8, ptr @buf, i64 1), <4 x float> zeroinitializer)
  ret i32 0
}
