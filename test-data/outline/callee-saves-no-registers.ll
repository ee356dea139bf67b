; A callee that saves no registers cannot be called through a parameter.
; passes: outline<no-cost>
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"
define i32 @f(i32 %a) noinline {
 %x = mul i32 %a, %a
 call void @hf()
 %y = add i32 %x, %a
 ret i32 %y
}
define void @hf() noinline "no_callee_saved_registers" {
 call void asm sideeffect "xor %ebx,%ebx; xor %ebp,%ebp", "~{rbx},~{rbp}"()
 ret void
}
define i32 @g(i32 %a) noinline {
 %x = mul i32 %a, %a
 call void @hg()
 %y = add i32 %x, %a
 ret i32 %y
}
define void @hg() noinline "no_callee_saved_registers" {
 call void asm sideeffect "xor %ebx,%ebx; xor %ebp,%ebp", "~{rbx},~{rbp}"()
 ret void
}
define i32 @main() {
 %r = call i32 @f(i32 5)
 call void @exit(i32 %r)
 unreachable
}
declare void @exit(i32)
