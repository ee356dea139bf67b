; Code for speed copies 128 bytes in line, but an outlined function is minsize and would call memcpy.
; passes: outline<no-cost>
target triple = "x86_64-unknown-linux-gnu"

define i32 @first(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 128, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %from, ptr %to, i64 128, i1 false)
  ret i32 1
}

define i32 @second(ptr %to, ptr %from) {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 128, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %from, ptr %to, i64 128, i1 false)
  ret i32 2
}
