; Nothing is outlined, so the addresses stay where they were.
; passes: outline<localize>
target triple = "x86_64-unknown-linux-gnu"
declare void @use(ptr)

define void @first(ptr %p) minsize {
  %field = getelementptr i8, ptr %p, i64 4
  call void @use(ptr %p)
  call void @use(ptr %field)
  ret void
}

define void @second(ptr %p) minsize {
  %field = getelementptr i8, ptr %p, i64 8
  call void @use(ptr %p)
  call void @use(ptr %field)
  ret void
}
