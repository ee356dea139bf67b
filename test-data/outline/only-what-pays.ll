; The calls pay for a new function; the arithmetic is smaller than a call.
; passes: outline
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @report(ptr, i32, i64)

define i32 @f0(ptr %p, i32 %x) minsize nounwind uwtable {
  call void @report(ptr %p, i32 1000, i64 70000)
  call void @report(ptr %p, i32 1001, i64 70001)
  call void @report(ptr %p, i32 1002, i64 70002)
  call void @report(ptr %p, i32 1003, i64 70003)
  fence acquire
  %a = add i32 %x, 1
  %b = mul i32 %a, %x
  ret i32 %b
}

define i32 @f1(ptr %p, i32 %x) minsize nounwind uwtable {
  call void @report(ptr %p, i32 1000, i64 70000)
  call void @report(ptr %p, i32 1001, i64 70001)
  call void @report(ptr %p, i32 1002, i64 70002)
  call void @report(ptr %p, i32 1003, i64 70003)
  fence release
  %a = add i32 %x, 1
  %b = mul i32 %a, %x
  ret i32 %b
}

define i32 @f2(ptr %p, i32 %x) minsize nounwind uwtable {
  call void @report(ptr %p, i32 1000, i64 70000)
  call void @report(ptr %p, i32 1001, i64 70001)
  call void @report(ptr %p, i32 1002, i64 70002)
  call void @report(ptr %p, i32 1003, i64 70003)
  fence seq_cst
  %a = add i32 %x, 1
  %b = mul i32 %a, %x
  ret i32 %b
}

!llvm.ident = !{!99}
!99 = !{!"clang version 22.1.8"}
