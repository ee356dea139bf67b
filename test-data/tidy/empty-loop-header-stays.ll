; The empty header of the outer loop stays, or the inner loop's promise to end would cover both.
define void @spin(ptr %p) {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %v = load i32, ptr %p
  switch i32 %v, label %again [ i32 0, label %outer ]
again:
  br label %inner, !llvm.loop !0
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
