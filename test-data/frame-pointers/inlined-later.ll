; Only the last two can spare the register if their callees are inlined.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @use(ptr, i32, i32)

define void @many_operands(ptr %p) {
  call void asm sideeffect "", "r,r,r,r,r,r,r,r"(ptr %p, ptr %p, ptr %p, ptr %p, ptr %p, ptr %p, ptr %p, ptr %p)
  ret void
}

define void @few_operands(ptr %p) {
  call void asm sideeffect "", "r,~{memory},~{dirflag},~{fpsr},~{flags}"(ptr %p)
  ret void
}

define void @never_inlined(ptr %p) noinline {
  call void asm sideeffect "", "~{rbp}"()
  ret void
}

define void @calls_many(ptr %p) minsize uwtable {
  call void @use(ptr %p, i32 2, i32 3)
  call void @many_operands(ptr %p)
  call void @use(ptr %p, i32 4, i32 5)
  ret void
}

define void @calls_its_caller(ptr %p) minsize uwtable {
  call void @use(ptr %p, i32 2, i32 3)
  call void @calls_many(ptr %p)
  call void @use(ptr %p, i32 4, i32 5)
  ret void
}

define void @calls_few(ptr %p) minsize uwtable {
  call void @use(ptr %p, i32 2, i32 3)
  call void @few_operands(ptr %p)
  call void @use(ptr %p, i32 4, i32 5)
  ret void
}

define void @calls_never_inlined(ptr %p) minsize uwtable {
  call void @use(ptr %p, i32 2, i32 3)
  call void @never_inlined(ptr %p)
  call void @use(ptr %p, i32 4, i32 5)
  ret void
}
