; Pushes have no rows here.
target triple = "aarch64-unknown-linux-gnu"

declare void @use(ptr, i32, i32)

define void @pushes(ptr %p) minsize uwtable {
  call void @use(ptr %p, i32 2, i32 3)
  call void @use(ptr %p, i32 4, i32 5)
  ret void
}
