; Loads and stores of aggregates.
%Mixed = type { i32, [2 x i8], {} }
%Huge = type { i32, [1000000 x [2 x i32]] }

define %Mixed @constant() {
  %s = call elementtype(%Mixed) ptr @llvm.structured.alloca.p0()
  store %Mixed { i32 1, [2 x i8] c"ab", {} zeroinitializer }, ptr %s
  %v = load %Mixed, ptr %s
  ret %Mixed %v
}

define void @copy_with_a_huge_array(ptr %from) {
  %s = call elementtype(%Huge) ptr @llvm.structured.alloca.p0()
  %v = load %Huge, ptr %from
  store %Huge %v, ptr %s
  ret void
}

define void @volatile() {
  %s = call elementtype({ { i32, i32 }, i32 }) ptr @llvm.structured.alloca.p0()
  %pair = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype({ { i32, i32 }, i32 }) %s, i32 0)
  %last = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype({ { i32, i32 }, i32 }) %s, i32 1)
  store volatile { i32, i32 } zeroinitializer, ptr %pair
  store volatile i32 0, ptr %last
  ret void
}

declare ptr @llvm.structured.alloca.p0()
declare ptr @llvm.structured.gep.p0(ptr, ...)
