
declare i32 @__gxx_personality_v0(...)

declare i32 @__CxxFrameHandler3(...)

declare fastcc signext i8 @work(i16 zeroext)

define void @values(i32 %n, double %x, ptr %p) {
  %sum = add nuw nsw i32 %n, 1
  %1 = fneg fast double %x
  %2 = fcmp olt double %1, 5.000000e-01
  %3 = select i1 %2, i32 %sum, i32 %n
  %4 = freeze i32 %3
  %5 = icmp slt i32 %4, 0
  %6 = sext i32 %4 to i64
  %7 = insertelement <2 x i32> poison, i32 %n, i32 0
  %8 = shufflevector <2 x i32> %7, <2 x i32> %7, <2 x i32> <i32 1, i32 0>
  %9 = extractelement <2 x i32> %8, i32 1
  %10 = insertvalue { i32, double } zeroinitializer, double %x, 1
  %11 = extractvalue { i32, double } %10, 0
  %12 = alloca { i32, double }, i32 %n, align 32
  %13 = getelementptr inbounds { i32, double }, ptr %12, i32 0, i32 1
  store volatile double %x, ptr %13, align 8
  %14 = load atomic i32, ptr @outside acquire, align 4
  fence seq_cst
  %15 = cmpxchg ptr %p, i32 0, i32 1 acq_rel monotonic, align 4
  %16 = atomicrmw add ptr @counter, i32 1 monotonic, align 4
  %17 = va_arg ptr %p, i32
  %18 = call i32 @llvm.ctpop.i32(i32 %n)
  %19 = call i32 (ptr, ...) @printf(ptr @.str, i32 %18)
  call void %p(ptr @table)
  %20 = call i32 asm sideeffect "", "=r,0,~{memory}"(i32 %n)
  ret void
}

define void @branches(i32 %n, ptr %p) {
  br label %again

end:
  ret void

again:
  %count = phi i32 [ %n, %0 ], [ %1, %again ]
  %1 = sub i32 %count, 1
  %2 = icmp eq i32 %1, 0
  br i1 %2, label %many, label %again

many:
  switch i32 %n, label %far [
    i32 7, label %jump
  ]

far:
  indirectbr ptr %p, [label %end]

jump:
  callbr void asm sideeffect "", "!i"()
          to label %end [label %3]

3:
  unreachable
}

define void @landing() personality ptr @__gxx_personality_v0 {
  %1 = invoke fastcc signext i8 @work(i16 zeroext 0)
          to label %end unwind label %pad

end:
  ret void

pad:
  %2 = landingpad { ptr, i32 }
          cleanup
          catch ptr null
  resume { ptr, i32 } %2
}

define void @funclets() personality ptr @__CxxFrameHandler3 {
  %1 = invoke fastcc signext i8 @work(i16 zeroext 0)
          to label %end unwind label %pad

end:
  ret void

pad:
  %2 = catchswitch within none [label %handler] unwind label %cleanup

handler:
  %3 = catchpad within %2 [ptr null]
  %4 = call fastcc signext i8 @work(i16 zeroext 0) [ "funclet"(token %3) ]
  catchret from %3 to label %end

cleanup:
  %5 = cleanuppad within none []
  cleanupret from %5 unwind to caller
}

@outside = external global i32

declare i32 @llvm.ctpop.i32(i32)

declare i32 @printf(ptr, ...)

@counter = internal dso_local global i32 0, align 4
@table = private dso_local unnamed_addr constant [2 x ptr] [ptr @counter, ptr @values], align 8
@.str = private dso_local unnamed_addr constant [4 x i8] c"%d\0A\00", align 1
