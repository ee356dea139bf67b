; A module that forbids plain pointers runs once lowered: `optnone` code too, with unsigned indices, and with no declaration left that LLVM rejects.
; CHECK-NOT: llvm.structured
; CHECK: !llvm.module.flags = !{}
%Table = type { i32, [256 x i32] }

define i32 @pick(i8 %i) {
  %s = call elementtype(%Table) ptr @llvm.structured.alloca.p0()
  %first = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(%Table) %s, i32 0)
  %fixed = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(%Table) %s, i32 1, i8 -56)
  %any = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(%Table) %s, i32 1, i8 %i)
  store i32 1, ptr %first
  store i32 2, ptr %fixed
  store i32 40, ptr %any
  %wide = call ptr (ptr, ...) @llvm.structured.gep.p0(ptr elementtype(%Table) %s, i32 1, i64 200)
  %a = load i32, ptr %first
  %b = load i32, ptr %wide
  %sum = add i32 %a, %b
  ret i32 %sum
}

define i32 @main() noinline optnone {
  %slot = call elementtype(i32) ptr @llvm.structured.alloca.p0()
  %got = call i32 @pick(i8 200)
  store i32 %got, ptr %slot
  %kept = load i32, ptr %slot
  %wrong = icmp ne i32 %kept, 41
  %rc = zext i1 %wrong to i32
  ret i32 %rc
}

declare elementtype(i32) ptr @llvm.structured.alloca.p0()
declare ptr @llvm.structured.gep.p0(ptr, ...)

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"require-logical-pointer", i32 1}
