; A byte value keeps provenance and poison bit by bit, so it never becomes an integer or a pointer.
target datalayout = "e-i64:64-po5:32:32"

define b64 @fields_are_split(b64 %x, i32 %y) {
  %a = alloca { b64, i32 }
  %second = getelementptr i8, ptr %a, i64 8
  store b64 %x, ptr %a
  store i32 %y, ptr %second
  %r = load b64, ptr %a
  ret b64 %r
}

define ptr @read_as_a_pointer(b64 %x) {
  %a = alloca b64
  store b64 %x, ptr %a
  %r = load ptr, ptr %a
  ret ptr %r
}

define b64 @written_as_an_integer(i64 %x) {
  %a = alloca i64
  store i64 %x, ptr %a
  %r = load b64, ptr %a
  ret b64 %r
}

define b8 @read_in_part(<2 x b32> %x) {
  %a = alloca <2 x b32>
  store <2 x b32> %x, ptr %a
  %r = load b8, ptr %a
  ret b8 %r
}

define b64 @copied_in(ptr %from) {
  %a = alloca b64
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %from, i64 8, i1 false)
  %r = load b64, ptr %a
  ret b64 %r
}

define i32 @address_escapes_as_bytes(ptr %out) {
  %a = alloca i32
  store i32 1, ptr %a
  %bytes = bitcast ptr %a to b64
  store b64 %bytes, ptr %out
  %r = load i32, ptr %a
  ret i32 %r
}

; All the bits of `null` are set in this address space.
define ptr addrspace(5) @zeros_are_not_null() {
  %a = alloca ptr addrspace(5)
  call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 4, i1 false)
  %r = load ptr addrspace(5), ptr %a
  ret ptr addrspace(5) %r
}

define i32 @null_is_not_zero() {
  %a = alloca ptr addrspace(5)
  store ptr addrspace(5) null, ptr %a
  %r = load i32, ptr %a
  ret i32 %r
}
