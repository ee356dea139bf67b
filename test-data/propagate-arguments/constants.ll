@counter = internal global i32 0
@per_thread = thread_local global i32 0

define internal void @leaf(ptr noalias noundef %p, i32 %k) memory(argmem: readwrite) {
  store i32 %k, ptr %p
  ret void
}

define internal i32 @recursive(ptr %p, i32 %k, i1 %again) memory(argmem: readwrite) {
  br i1 %again, label %more, label %done
more:
  %inner = call i32 @recursive(ptr %p, i32 %k, i1 false)
  ret i32 %inner
done:
  call void @leaf(ptr %p, i32 %k) memory(argmem: readwrite)
  ret i32 %k
}

define internal noundef ptr @identity(ptr noundef returned %p) {
  ret ptr %p
}

define internal void @mixed(i32 %differs, i32 %or_poison, i32 %or_undef, ptr %thread_local) {
  call void (...) @use(i32 %differs, i32 %or_poison, i32 %or_undef, ptr %thread_local)
  ret void
}

define internal void @in_memory(ptr sret(i32) %result, ptr byval(i32) %copy) {
  store i32 1, ptr %copy
  ret void
}

define i32 @main() {
  %seven = call i32 @recursive(ptr @counter, i32 7, i1 true)
  %address = call noundef ptr @identity(ptr returned getelementptr (i8, ptr @counter, i64 1))
  call void (...) @use(ptr %address)
  call void @mixed(i32 1, i32 poison, i32 undef, ptr @per_thread)
  call void @mixed(i32 2, i32 %seven, i32 3, ptr @per_thread)
  call void @in_memory(ptr sret(i32) @counter, ptr byval(i32) @counter)
  ret i32 %seven
}

declare void @use(...)
