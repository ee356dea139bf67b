; C lets a store give allocated memory a new type, so the fill must not pass the loads of the old one.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define float @sum_and_reuse(ptr %floats, ptr %ints, i64 %n) noinline {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %old = getelementptr inbounds float, ptr %floats, i64 %i
  %v = load float, ptr %old, align 4, !tbaa !3
  %more = fadd float %sum, %v
  %new = getelementptr inbounds i32, ptr %ints, i64 %i
  store i32 0, ptr %new, align 4, !tbaa !5
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret float %more
}

@data = global [2 x float] [float 1.0, float 2.0]
@count = global i64 2

define i32 @main() {
entry:
  %n = load volatile i64, ptr @count, align 8
  %got = call float @sum_and_reuse(ptr @data, ptr @data, i64 %n)
  %ok = fcmp oeq float %got, 3.0
  %rc = select i1 %ok, i32 0, i32 1
  ret i32 %rc
}

!0 = !{!"Simple C/C++ TBAA"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"float", !1, i64 0}
!3 = !{!2, !2, i64 0}
!4 = !{!"int", !1, i64 0}
!5 = !{!4, !4, i64 0}
