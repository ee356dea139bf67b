; The first three functions are hot, and get no new call.
; passes: outline<no-cost>
; passes: merge-functions<no-cost>

define i32 @often_entered(i32 %x, i1 %c) !prof !10 {
  %a = mul i32 %x, %x
  %b = xor i32 %a, 5
  %d = mul i32 %b, %a
  br i1 %c, label %yes, label %no
yes:
  ret i32 %d
no:
  ret i32 %x
}

define i32 @often_branching(i32 %x, i1 %c) !prof !11 {
  %a = mul i32 %x, %x
  %b = xor i32 %a, 5
  %d = mul i32 %b, %a
  br i1 %c, label %yes, label %no, !prof !20
yes:
  ret i32 %d
no:
  ret i32 %x
}

define i32 @marked(i32 %x, i1 %c) hot {
  %a = mul i32 %x, %x
  %b = xor i32 %a, 5
  %d = mul i32 %b, %a
  br i1 %c, label %yes, label %no
yes:
  ret i32 %d
no:
  ret i32 %x
}

define i32 @rare(i32 %x, i1 %c) !prof !11 {
  %a = mul i32 %x, %x
  %b = xor i32 %a, 5
  %d = mul i32 %b, %a
  br i1 %c, label %yes, label %no, !prof !21
yes:
  ret i32 %d
no:
  ret i32 %x
}

define i32 @never_run(i32 %x, i1 %c) !prof !12 {
  %a = mul i32 %x, %x
  %b = xor i32 %a, 5
  %d = mul i32 %b, %a
  br i1 %c, label %yes, label %no, !prof !20
yes:
  ret i32 %d
no:
  ret i32 %x
}

define i32 @not_profiled(i32 %x, i1 %c) {
  %a = mul i32 %x, %x
  %b = xor i32 %a, 5
  %d = mul i32 %b, %a
  br i1 %c, label %yes, label %no
yes:
  ret i32 %d
no:
  ret i32 %x
}

!llvm.module.flags = !{!0}
!0 = !{i32 1, !"ProfileSummary", !1}
!1 = !{!{!"ProfileFormat", !"InstrProf"}, !{!"DetailedSummary", !2}}
!2 = !{!{i32 900000, i64 5000, i32 1}, !{i32 990000, i64 1000, i32 2}, !{i32 999999, i64 1, i32 5}}
!10 = !{!"function_entry_count", i64 1000}
!11 = !{!"function_entry_count", i64 2}
!12 = !{!"function_entry_count", i64 0}
!20 = !{!"branch_weights", i32 600, i32 400}
!21 = !{!"branch_weights", i32 600, i32 399}
