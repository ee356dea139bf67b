; Each of these may need the register.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @use(ptr, i32, i32)
declare ghccc void @haskell(i64, i64)
declare ptr @llvm.addressofreturnaddress.p0()

define void @assembly(ptr %p) minsize uwtable {
  call void @use(ptr %p, i32 2, i32 3)
  call void asm sideeffect "", "~{rbp}"()
  call void @use(ptr %p, i32 4, i32 5)
  ret void
}

define void @passes_in_it(ptr %p) minsize uwtable {
  call void @use(ptr %p, i32 2, i32 3)
  call ghccc void @haskell(i64 0, i64 0)
  call void @use(ptr %p, i32 4, i32 5)
  ret void
}

define ghccc void @receives_in_it(ptr %p) minsize uwtable {
  call void @use(ptr %p, i32 2, i32 3)
  call void @use(ptr %p, i32 4, i32 5)
  ret void
}

define void @reads_the_frame(ptr %p) minsize uwtable {
  call void @use(ptr %p, i32 2, i32 3)
  %at = call ptr @llvm.addressofreturnaddress.p0()
  call void @use(ptr %p, i32 4, i32 5)
  ret void
}

declare void @saves_nothing() "no_callee_saved_registers"

define void @callee_overwrites_it(ptr %p) minsize uwtable {
  call void @use(ptr %p, i32 2, i32 3)
  call void @saves_nothing()
  call void @use(ptr %p, i32 4, i32 5)
  ret void
}

define void @call_overwrites_it(ptr %p) minsize uwtable {
  call void @use(ptr %p, i32 2, i32 3)
  call void %p() "no_callee_saved_registers"
  call void @use(ptr %p, i32 4, i32 5)
  ret void
}

define void @tags_it(ptr %p, ptr swiftasync %context) minsize uwtable {
  call void @use(ptr %p, i32 2, i32 3)
  call void @use(ptr %p, i32 4, i32 5)
  ret void
}
