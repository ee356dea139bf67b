; A copy keeps the tags of the pointers among its bytes, which a load of bytes would lose.
target datalayout = "e-pe200:128:128:128:64-i64:64-A200"
define void @relay(ptr addrspace(200) %i, ptr addrspace(200) %o) {
  %a = alloca [16 x i8], align 16, addrspace(200)
  call void @llvm.memcpy.p200.p200.i64(ptr addrspace(200) align 16 %a, ptr addrspace(200) align 16 %i, i64 16, i1 false)
  call void @llvm.memcpy.p200.p200.i64(ptr addrspace(200) align 16 %o, ptr addrspace(200) align 16 %a, i64 16, i1 false)
  ret void
}
