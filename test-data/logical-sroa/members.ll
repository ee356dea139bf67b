; Which members get an allocation of their own.
%In = type { i8, [4 x i32] }

define i32 @variable_index_keeps_one_array(i32 %i) {
  %s = call elementtype([2 x %In]) ptr @llvm.structured.alloca.p0()
  %any = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype([2 x %In]) %s, i32 0, i32 1, i32 %i)
  %one = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype([2 x %In]) %s, i32 1, i32 1, i32 3)
  store i32 1, ptr %any
  %v = load i32, ptr %one
  ret i32 %v
}

define float @vector(<2 x float> %x) {
  %s = call elementtype({ <2 x float>, <2 x float> }) ptr @llvm.structured.alloca.p0()
  %indexed = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype({ <2 x float>, <2 x float> }) %s, i32 0)
  %whole = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype({ <2 x float>, <2 x float> }) %s, i32 1)
  %lane = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(<2 x float>) %indexed, i32 1)
  store <2 x float> %x, ptr %indexed
  %copy = load <2 x float>, ptr %indexed
  store <2 x float> %copy, ptr %whole
  %v = load float, ptr %lane
  ret float %v
}

; `i8 -1` is 255, and `i8 -2` is past the end of the shorter array.
define void @unsigned_indices() {
  %long = call elementtype([256 x i8]) ptr @llvm.structured.alloca.p0()
  %short = call elementtype([4 x i8]) ptr @llvm.structured.alloca.p0()
  %a = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype([256 x i8]) %long, i8 -1)
  %b = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype([256 x i8]) %long, i128 255)
  %c = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype([4 x i8]) %short, i8 -2)
  store i8 1, ptr %a
  store i8 2, ptr %b
  store i8 3, ptr %c
  ret void
}

define void @later_block_and_dead_geps(i32 %i) {
entry:
  br label %next
next:
  %s = call elementtype(%In) ptr @llvm.structured.alloca.p0()
  call void @llvm.lifetime.start.p0(i64 20, ptr %s)
  %same = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(%In) %s)
  %used = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(%In) %same, i32 0)
  %dead = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(%In) %s, i32 1, i32 %i)
  %other = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype([9 x i8]) %s, i32 8)
  store i8 1, ptr %used
  call void @llvm.lifetime.end.p0(i64 -1, ptr %s)
  ret void
}

define void @alignment_came_from_the_neighbour(i32 %i) {
  %s = call elementtype({ i32, [2 x i32], i64 }) ptr @llvm.structured.alloca.p0()
  %a = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype({ i32, [2 x i32], i64 }) %s, i32 0)
  %b = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype({ i32, [2 x i32], i64 }) %s, i32 1, i32 %i)
  store i32 1, ptr %a, align 8
  %old = atomicrmw add ptr %b, i32 1 monotonic, align 8
  ret void
}

declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
declare ptr @llvm.structured.alloca.p0()
declare ptr @llvm.structured.gep.p0(ptr, ...)
