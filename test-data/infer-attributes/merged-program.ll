; The attributes here were inferred while `malloc` was in another file.
target triple = "x86_64-unknown-linux-gnu"

@next = internal global ptr null

define internal ptr @malloc(i64 %size) {
  %block = load ptr, ptr @next
  %end = getelementptr i8, ptr %block, i64 %size
  store ptr %end, ptr @next
  ret ptr %block
}

define internal ptr @wrapper(i64 %size) memory(inaccessiblemem: readwrite) {
  %block = call ptr @malloc(i64 %size)
  ret ptr %block
}

define internal ptr @caller_of_wrapper() {
  %block = call ptr @wrapper(i64 4)
  ret ptr %block
}

define internal void @_ZdlPv(ptr %block) nobuiltin {
  ret void
}

declare void @stores_to_arguments(i32, ...) memory(argmem: write)

define internal void @forwarder(i32 %count, ...) {
  musttail call void (i32, ...) @stores_to_arguments(i32 %count, ...)
  ret void
}
