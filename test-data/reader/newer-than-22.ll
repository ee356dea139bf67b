; Structured intrinsics, with and without declarations, and attributes that we do not know.
%Box = type { i32, [0 x i32] }

define i32 @f(i64 %i, ptr hypothetical(1, "two") %p) #0 {
  %box = call elementtype(%Box) ptr @llvm.structured.alloca.p0()
  %first = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(%Box) %box, i32 0)
  %any = call ptr @llvm.structured.gep(ptr elementtype(%Box) %box, i32 1, i64 %i)
  %v = load i32, ptr %any
  ret i32 %v
}

declare ptr @llvm.structured.alloca.p0()

attributes #0 = { nounwind nosurprises }

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"require-logical-pointer", i32 1}
