; Only @pushes and @says_none get a frame pointer.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

declare void @use(ptr, i32, i32)

define void @pushes(ptr %p) minsize nounwind uwtable {
  call void @use(ptr %p, i32 2, i32 3)
  call void @use(ptr %p, i32 4, i32 5)
  ret void
}

define void @says_none(ptr %p) minsize "frame-pointer"="none" {
  call void @use(ptr %p, i32 2, i32 3)
  call void @use(ptr %p, i32 4, i32 5)
  ret void
}

define void @has_one(ptr %p) minsize uwtable "frame-pointer"="non-leaf" {
  call void @use(ptr %p, i32 2, i32 3)
  call void @use(ptr %p, i32 4, i32 5)
  ret void
}

define void @no_table(ptr %p) minsize nounwind {
  call void @use(ptr %p, i32 2, i32 3)
  call void @use(ptr %p, i32 4, i32 5)
  ret void
}

define void @not_for_size(ptr %p) uwtable {
  call void @use(ptr %p, i32 2, i32 3)
  call void @use(ptr %p, i32 4, i32 5)
  ret void
}

define void @hot(ptr %p) hot minsize uwtable {
  call void @use(ptr %p, i32 2, i32 3)
  call void @use(ptr %p, i32 4, i32 5)
  ret void
}

define i32 @leaf(i32 %x) minsize uwtable {
  ret i32 %x
}
