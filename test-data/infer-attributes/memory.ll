target triple = "x86_64-unknown-linux-gnu"

@variable = global ptr null
@table = constant i32 1

define internal i32 @local_and_constant(ptr %unused) {
  %slot = alloca i32
  call void @copy(ptr %slot, ptr @table)
  %value = load i32, ptr %slot
  ret i32 %value
}

define internal void @copy(ptr %to, ptr writable dereferenceable(4) %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 4, i1 false)
  ret void
}

define internal i32 @either(i1 %which, ptr %p, ptr %q) {
  %chosen = select i1 %which, ptr %p, ptr @variable
  %value = load i32, ptr %chosen
  ret i32 %value
}

define internal void @even(ptr %read, ptr %written) {
  call void @odd(ptr %written, ptr %read)
  ret void
}

define internal void @odd(ptr %written, ptr %read) {
  call void @even(ptr %read, ptr %written)
  call void @copy(ptr %written, ptr %read)
  ret void
}

define internal void @keeps(ptr %p) {
  store ptr %p, ptr @variable
  ret void
}

define internal void @writes_through_kept_copy(ptr %p) {
  call void @keeps(ptr %p)
  %copy = load ptr, ptr @variable
  store i8 0, ptr %copy
  ret void
}

define internal ptr @returns(ptr %p) {
  ret ptr %p
}

define internal void @writes_through_result(ptr %p) {
  %same = call ptr @returns(ptr %p)
  store i8 0, ptr %same
  ret void
}

define internal i1 @compares(ptr %p, ptr %q) {
  %same = icmp eq ptr %p, %q
  ret i1 %same
}

define internal i64 @converts(ptr %p) {
  %bits = ptrtoint ptr %p to i64
  ret i64 %bits
}

define internal void @owns_copy(ptr byval(i32) %copy) {
  store i32 0, ptr %copy
  ret void
}

define internal void @passes_copy(ptr %p) {
  call void @owns_copy(ptr byval(i32) %p)
  ret void
}

define internal void @variadic(ptr %p, ...) {
  %list = alloca ptr
  %next = va_arg ptr %list, ptr
  store i8 0, ptr %next
  ret void
}

define internal void @passes_extra(ptr %first, ptr %extra) {
  call void (ptr, ...) @variadic(ptr %first, ptr %extra)
  ret void
}

define internal void @keeps_errno(ptr %p) memory(argmem: readwrite, errnomem: write) {
  load i8, ptr %p
  call void @sets_errno()
  ret void
}

declare void @sets_errno() memory(errnomem: write)
declare void @llvm.memcpy.p0.p0.i64(ptr writeonly captures(none), ptr readonly captures(none), i64, i1)
