; Pointers through phi and select.
%Two = type { i32, i32 }

define %Two @load_of_a_chosen_struct(i1 %c) {
  %s = call elementtype([2 x %Two]) ptr @llvm.structured.alloca.p0()
  %a = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype([2 x %Two]) %s, i32 0)
  %b = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype([2 x %Two]) %s, i32 1)
  %p = select i1 %c, ptr %a, ptr %b
  %v = load %Two, ptr %p
  ret %Two %v
}

define i32 @load_of_a_phi(i1 %c, ptr %other) {
entry:
  %s = call elementtype(%Two) ptr @llvm.structured.alloca.p0()
  %a = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(%Two) %s, i32 1)
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %p = phi ptr [ %a, %entry ], [ %other, %side ]
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @other_arm_may_trap(i1 %c, ptr %other) {
  %s = call elementtype(%Two) ptr @llvm.structured.alloca.p0()
  %a = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(%Two) %s, i32 0)
  %p = select i1 %c, ptr %a, ptr %other
  %v = load i32, ptr %p
  ret i32 %v
}

define ptr @escapes_through_a_select(i1 %c) {
  %s = call elementtype(%Two) ptr @llvm.structured.alloca.p0()
  %a = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(%Two) %s, i32 0)
  %p = select i1 %c, ptr %a, ptr null
  ret ptr %p
}

declare ptr @llvm.structured.alloca.p0()
declare ptr @llvm.structured.gep.p0(ptr, ...)
