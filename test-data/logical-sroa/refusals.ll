; Allocations that stay as they are.
%Two = type { ptr, [2 x i32] }

define void @argument(ptr %out, i32 %i) {
  %s = call elementtype(%Two) ptr @llvm.structured.alloca.p0()
  %f = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(%Two) %s, i32 1, i32 %i)
  call void @use(ptr %f)
  ret void
}

define void @stored_value(ptr %out, i32 %i) {
  %s = call elementtype(%Two) ptr @llvm.structured.alloca.p0()
  %f = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(%Two) %s, i32 0)
  store ptr %f, ptr %out
  ret void
}

define void @stored_in_itself(ptr %out, i32 %i) {
  %s = call elementtype(%Two) ptr @llvm.structured.alloca.p0()
  %f = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(%Two) %s, i32 0)
  store ptr %f, ptr %f
  ret void
}

define void @byte_offset(ptr %out, i32 %i) {
  %s = call elementtype(%Two) ptr @llvm.structured.alloca.p0()
  %f = getelementptr i8, ptr %s, i64 8
  store i32 0, ptr %f
  ret void
}

define void @gep_of_another_type(ptr %out, i32 %i) {
  %s = call elementtype(%Two) ptr @llvm.structured.alloca.p0()
  %f = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype([4 x i32]) %s, i32 1)
  store i32 0, ptr %f
  ret void
}

define void @wider_access(ptr %out, i32 %i) {
  %s = call elementtype(%Two) ptr @llvm.structured.alloca.p0()
  %f = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(%Two) %s, i32 1, i32 0)
  store i64 0, ptr %f
  ret void
}

define void @run_time_length(ptr %out, i32 %i) {
  %s = call elementtype({ i64, i8, [0 x i8] }) ptr @llvm.structured.alloca.p0()
  %f = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype({ i64, i8, [0 x i8] }) %s, i32 2, i32 1)
  store i8 0, ptr %f
  ret void
}

define void @partial_lifetime(ptr %out, i32 %i) {
  %s = call elementtype(%Two) ptr @llvm.structured.alloca.p0()
  call void @llvm.lifetime.end.p0(i64 8, ptr %s)
  ret void
}

define void @scalable(ptr %out, i32 %i) {
  %s = call elementtype(<vscale x 2 x i32>) ptr @llvm.structured.alloca.p0()
  %f = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(<vscale x 2 x i32>) %s, i32 3)
  store i32 0, ptr %f
  ret void
}

declare void @use(ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
declare ptr @llvm.structured.alloca.p0()
declare ptr @llvm.structured.gep.p0(ptr, ...)
