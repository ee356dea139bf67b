; Loops as a frontend emits them, which test first and reload what they need.
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128-ni:1"

define void @plain(ptr %p, i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %k = sext i32 %i to i64
  %d = getelementptr inbounds i32, ptr %p, i64 %k
  store i32 0, ptr %d, align 4
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret void
}

define i32 @final_index(ptr %p, i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %k = sext i32 %i to i64
  %d = getelementptr inbounds i32, ptr %p, i64 %k
  store i32 0, ptr %d, align 4
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret i32 %i
}

define void @reloaded_bound(ptr %p, ptr %field) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %short = load i16, ptr %field, align 2, !tbaa !7
  %n = sext i16 %short to i32
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %k = sext i32 %i to i64
  %d = getelementptr inbounds i32, ptr %p, i64 %k
  store i32 0, ptr %d, align 4, !tbaa !5
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret void
}

; %field may be null when no round runs.
define void @reloaded_base(ptr %field, i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %k = sext i32 %i to i64
  %base = load ptr, ptr %field, align 8, !tbaa !6
  %d = getelementptr inbounds i32, ptr %base, i64 %k
  store i32 0, ptr %d, align 4, !tbaa !5
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret void
}

define void @reloaded_base_that_surely_runs(ptr %field) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, 3
  br i1 %more, label %body, label %done
body:
  %k = sext i32 %i to i64
  %base = load ptr, ptr %field, align 8, !tbaa !6
  %d = getelementptr inbounds i32, ptr %base, i64 %k
  store i32 0, ptr %d, align 4, !tbaa !5
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret void
}

define void @reloaded_byte(ptr noalias %p, ptr %q, i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %k = sext i32 %i to i64
  %b = load i8, ptr %q
  %d = getelementptr inbounds i8, ptr %p, i64 %k
  store i8 %b, ptr %d
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret void
}

define void @bound_may_be_overwritten(ptr %p, ptr %field) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %n = load i32, ptr %field, align 4
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %k = sext i32 %i to i64
  %d = getelementptr inbounds i32, ptr %p, i64 %k
  store i32 0, ptr %d, align 4
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret void
}

define void @base_may_be_overwritten(ptr %field, i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %k = sext i32 %i to i64
  %base = load ptr, ptr %field, align 8, !tbaa !6
  %d = getelementptr inbounds i32, ptr %base, i64 %k
  store i32 0, ptr %d, align 4
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret void
}

define void @hoisting_is_undone(ptr %field, i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %k = sext i32 %i to i64
  %base = load ptr, ptr %field, align 8, !tbaa !6
  %d = getelementptr inbounds i32, ptr %base, i64 %k
  store i16 0, ptr %d, align 4, !tbaa !7
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret void
}

; When no round runs, %width may be poison.
define void @rows_of_unknown_width(ptr %p, i64 %width, i64 %n) {
entry:
  br label %test
test:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %more = icmp ult i64 %i, %n
  br i1 %more, label %body, label %done
body:
  %k = mul i64 %i, %width
  %d = getelementptr inbounds i8, ptr %p, i64 %k
  call void @llvm.memset.p0.i64(ptr %d, i8 0, i64 %width, i1 false)
  %next = add i64 %i, 1
  br label %test
done:
  ret void
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"pointer", !1, i64 0}
!4 = !{!"short", !1, i64 0}
!5 = !{!2, !2, i64 0}
!6 = !{!3, !3, i64 0}
!7 = !{!4, !4, i64 0}
