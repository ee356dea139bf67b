; Indices are unsigned, and a struct's becomes an `i32`.
target datalayout = "e-p:64:64-p3:32:32"

define ptr @widths(ptr %p, i8 %narrow, i64 %exact) {
  %e = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype({ i8, [0 x [256 x [256 x i8]]] }) %p, i64 1, i64 %exact, i8 %narrow, i8 -1)
  ret ptr %e
}

define ptr addrspace(3) @small_space(ptr addrspace(3) %p, i16 %i) {
  %e = call ptr addrspace(3) @llvm.structured.gep(ptr addrspace(3) elementtype(<4 x float>) %p, <1 x i32> splat (i32 3), i16 %i)
  ret ptr addrspace(3) %e
}

define ptr @bits(ptr %p) {
  %e = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(<8 x i1>) %p, i32 3)
  ret ptr %e
}

define void @not_optimized() noinline optnone {
  %s = call align 32 elementtype([2 x i32]) ptr @llvm.structured.alloca.p0()
  ret void
}

declare ptr @llvm.structured.alloca.p0()
declare ptr @llvm.structured.gep.p0(ptr, ...)
