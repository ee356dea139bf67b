; Allocations that stay as they are.
target datalayout = "e-i64:64-i128:128-f80:128-n8:16:32:64-ni:7"

define void @stored_address(ptr %out) {
  %s = alloca [2 x i32]
  %second = getelementptr i32, ptr %s, i64 1
  store ptr %second, ptr %out
  ret void
}

define i8 @dynamic_size(i64 %n) {
  %s = alloca i32, i64 %n
  %v = load i8, ptr %s
  ret i8 %v
}

define i32 @variable_index(i64 %i) {
  %s = alloca [2 x i32]
  store i64 1, ptr %s
  %p = getelementptr i32, ptr %s, i64 %i
  %v = load i32, ptr %p
  ret i32 %v
}

define void @copy_past_the_end(ptr %from) {
  %s = alloca i32
  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr %from, i64 8, i1 false)
  ret void
}

define i32 @volatile(i64 %x) {
  %s = alloca i64
  store volatile i64 %x, ptr %s
  %v = load i32, ptr %s
  ret i32 %v
}

define i64 @bits_of_non_integral_pointer(ptr addrspace(7) %p) {
  %s = alloca i64
  store ptr addrspace(7) %p, ptr %s
  %v = load i64, ptr %s
  ret i64 %v
}

define i32 @store_through_select(i1 %c, ptr %other) {
  %s = alloca i32
  %p = select i1 %c, ptr %s, ptr %other
  store i32 1, ptr %p
  %v = load i32, ptr %s
  ret i32 %v
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
