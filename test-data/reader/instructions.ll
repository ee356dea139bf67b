; Every instruction outside exception handling.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%Pair = type { i32, [2 x ptr] }

define i32 @arithmetic(i32 %a, i32, float %x) {
  add nsw nuw i32 %a, %0
  %sub = sub i32 %2, -1
  %mul = mul nsw i32 %sub, 3
  %udiv = udiv exact i32 %mul, %a
  %sdiv = sdiv i32 %udiv, %a
  %urem = urem i32 %sdiv, %a
  %srem = srem i32 %urem, %a
  %shl = shl nuw i32 %srem, 1
  %lshr = lshr exact i32 %shl, 1
  %ashr = ashr i32 %lshr, 1
  %and = and i32 %ashr, u0xFF
  %or = or disjoint i32 %and, 256
  %10 = xor i32 %or, %a
  %neg = fneg nnan float %x
  %fadd = fadd fast float %neg, 1.5
  %fsub = fsub nsz arcp float %fadd, %x
  %fmul = fmul contract reassoc float %fsub, %x
  %fdiv = fdiv afn ninf float %fmul, %x
  %frem = frem float %fdiv, %x
  %less = icmp samesign ult i32 %10, %a
  %unordered = fcmp nnan uno float %frem, %x
  %"picked one" = select i1 %less, i32 %a, i32 %10
  %frozen = freeze i32 %"picked one"
  ret i32 %frozen
}

define void @casts(i64 %n, double %d, ptr %p) {
  %a = trunc nuw nsw i64 %n to i8
  %b = zext nneg i8 %a to i32
  %c = sext i8 %a to i128
  %e = fptrunc fast double %d to half
  %f = fpext double %d to x86_fp80
  %g = fptoui double %d to i16
  %h = fptosi double %d to i16
  %i = uitofp nneg i64 %n to float
  %j = sitofp i64 %n to bfloat
  %k = ptrtoint ptr %p to i32
  %l = ptrtoaddr ptr %p to i64
  %m = inttoptr i64 %n to ptr addrspace(270)
  %o = bitcast i64 %n to <2 x float>
  %q = addrspacecast ptr %p to ptr addrspace(1)
  ret void
}

define void @memory(ptr %p, i64 %n, <2 x i64> %lanes) {
  %one = alloca %Pair
  %many = alloca i8, i64 %n, align 16, addrspace(5)
  %error = alloca swifterror ptr, align 8
  %field = getelementptr inbounds nuw %Pair, ptr %one, i32 0, i32 1, i64 %n
  %spread = getelementptr nusw i8, ptr %p, <2 x i64> %lanes
  %same = getelementptr i8, ptr %p
  %v = load volatile i32, ptr %p, align 4, !range !0, !noundef !{}
  %w = load atomic i32, ptr %p syncscope("singlethread") acquire, align 4
  store i32 %v, ptr %p
  store atomic volatile i32 %w, ptr %p seq_cst, align 4
  fence syncscope("agent") release
  %pair = cmpxchg weak volatile ptr %p, i32 %v, i32 %w acq_rel monotonic, align 8
  %old = atomicrmw volatile usub_sat ptr %p, i32 1 monotonic, align 4
  %next = va_arg ptr %p, double
  ret void
}

define <2 x i8> @aggregates(%Pair %pair, <4 x i8> %v, <vscale x 2 x i1> %mask) {
  %p = extractvalue %Pair %pair, 1, 0, !note !0
  %again = insertvalue %Pair %pair, ptr %p, 1, 1
  %lane = extractelement <4 x i8> %v, i32 3
  %w = insertelement <4 x i8> %v, i8 %lane, i64 0
  %equal = icmp eq <4 x i8> %v, %w
  %half = shufflevector <4 x i8> %v, <4 x i8> %w, <2 x i32> <i32 7, i32 poison>
  ret <2 x i8> %half
}

@targets = constant [2 x ptr] [ptr blockaddress(@control, %7), ptr blockaddress(@control, %"the end")]

define void @control(i32 %n, ptr %target) {
  switch i32 %n, label %7 [ i32 0, label %loop i32 -1, label %loop ]
loop:
  %i = phi i32 [ 0, %0 ], [ 0, %0 ], [ %next, %loop ]
  %next = add i32 %i, 1
  br i1 true, label %loop, label %7, !llvm.loop !1
7:
  indirectbr ptr %target, [label %7, label %"the end"]
"the end":
  callbr void asm sideeffect "jmp ${0:l}", "!i"() to label %done [label %never]
done:
  ret void
never:
  unreachable
}

declare win64cc signext i8 @callee(ptr, ...)

define win64cc signext i8 @calls(ptr %f, ...) {
  %a = tail call nnan float %f(float 0.0) nounwind
  %b = notail call cc 11 i32 %f(ptr byval(%Pair) align 8 %f) [ "deopt"(i32 1, ptr %f), "empty"() ]
  %c = call i32 asm alignstack inteldialect unwind "mov $0, 1", "=r"()
  %d = call i32 @llvm.ctpop.i32(i32 %c)
  %e = call i64 @llvm.read_register.i64(metadata !{!"rsp"})
  %g = musttail call win64cc signext i8 (ptr, ...) @callee(ptr %f, ...)
  ret i8 %g
}

!0 = !{i32 0, i32 10}
!1 = distinct !{!1}
