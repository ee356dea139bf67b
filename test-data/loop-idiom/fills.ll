; Loops that become memset.
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128-ni:1"

define void @repeated_byte(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 -1, ptr %d, align 4
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @variable_byte(ptr %p, i8 %b, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i8, ptr %p, i64 %i
  store i8 %b, ptr %d
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @vector(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds <2 x i16>, ptr %p, i64 %i
  store <2 x i16> <i16 257, i16 257>, ptr %d, align 2
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @downwards(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %k = sub i64 0, %i
  %d = getelementptr inbounds i32, ptr %p, i64 %k
  store i32 0, ptr %d, align 4
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The tag becomes the common parent of those of the stores.
define void @fields(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %x = getelementptr inbounds { i16, i16, i32 }, ptr %p, i64 %i
  %y = getelementptr inbounds i8, ptr %x, i64 2
  %z = getelementptr inbounds i8, ptr %x, i64 4
  store i16 0, ptr %y, align 2, !tbaa !7
  store i32 0, ptr %z, align 4, !tbaa !5
  store i16 0, ptr %x, align 4, !tbaa !7
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @sized_tag(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %d, align 4, !tbaa !10
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, 6
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @two_arrays(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %d, align 4
  %e = getelementptr inbounds i32, ptr %d, i64 8
  store i32 -1, ptr %e, align 4
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @rows(ptr %p, i64 %width, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %k = mul i64 %i, %width
  %d = getelementptr inbounds i8, ptr %p, i64 %k
  call void @llvm.memset.p0.i64(ptr %d, i8 7, i64 %width, i1 false)
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The loop stays for its other store.
define void @other_work(ptr noalias %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %d, align 4
  %s = getelementptr inbounds i32, ptr %q, i64 %i
  %t = trunc i64 %i to i32
  store i32 %t, ptr %s, align 4
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @nest(ptr %p) {
entry:
  br label %row
row:
  %i = phi i64 [ 0, %entry ], [ %i.next, %row.end ]
  br label %cell
cell:
  %j = phi i64 [ 0, %row ], [ %j.next, %cell ]
  %d = getelementptr inbounds [5 x i32], ptr %p, i64 %i, i64 %j
  store i32 0, ptr %d, align 4
  %j.next = add i64 %j, 1
  %j.more = icmp ult i64 %j.next, 5
  br i1 %j.more, label %cell, label %row.end
row.end:
  %i.next = add i64 %i, 1
  %i.more = icmp ult i64 %i.next, 3
  br i1 %i.more, label %row, label %done
done:
  ret void
}

; The store runs 256 times when %last is 255.
define void @narrow_count(ptr %p, i8 %last) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %d = phi ptr [ %p, %entry ], [ %d.next, %loop ]
  store i16 0, ptr %d, align 2
  %d.next = getelementptr i16, ptr %d, i64 1
  %next = add i8 %i, 1
  %more = icmp ne i8 %i, %last
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i64 @no_preheader(ptr %p, i64 %n, i32 %how) {
entry:
  switch i32 %how, label %done [ i32 0, label %loop
                                 i32 1, label %later ]
later:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ 2, %later ], [ %next, %loop ]
  %d = getelementptr inbounds i8, ptr %p, i64 %i
  store i8 0, ptr %d
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  %end = phi i64 [ 0, %entry ], [ %next, %loop ]
  ret i64 %end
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
!8 = !{!0, i64 1, !"char"}
!9 = !{!8, i64 4, !"int"}
!10 = !{!9, !9, i64 0, i64 4}
