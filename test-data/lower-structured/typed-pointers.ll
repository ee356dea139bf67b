; With typed pointers nothing is split, and lowering adds casts.
; passes: logical-sroa,lower-structured
define i32 @typed() {
  %s = call elementtype({ i8, i32 }) i8* @llvm.structured.alloca()
  %f = call i8* @llvm.structured.gep(i8* elementtype({ i8, i32 }) %s, i32 1)
  %p = bitcast i8* %f to i32*
  %v = load i32, i32* %p
  ret i32 %v
}
