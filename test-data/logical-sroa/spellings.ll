; The suffix, the function type and the declaration may be missing.
define i32 @bare(i32 %i) {
  %s = call elementtype({ i8, [4 x i32] }) ptr @llvm.structured.alloca()
  %e = call ptr @llvm.structured.gep(ptr elementtype({ i8, [4 x i32] }) %s, i32 1, i32 %i)
  %v = load i32, ptr %e
  ret i32 %v
}

define i32 @flags(i32 %i) {
  %s = call elementtype({ [2 x [4 x i32]] }) ptr addrspace(5) @llvm.structured.alloca.p5()
  %e = call ptr addrspace(5) @llvm.structured.gep(ptr addrspace(5) elementtype({ [2 x [4 x i32]] }) %s, <3 x i32> <i32 1, i32 2, i32 3>, i32 0, i32 %i, i32 1)
  %v = load i32, ptr addrspace(5) %e
  ret i32 %v
}
