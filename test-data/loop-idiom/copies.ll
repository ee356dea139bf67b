; Loops that become memcpy or memmove.
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128-ni:1"

define void @distinct(ptr noalias %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  %s = getelementptr inbounds i32, ptr %q, i64 %i
  %v = load i32, ptr %s, align 4
  store i32 %v, ptr %d, align 4
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @reads_ahead(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  %s = getelementptr inbounds i32, ptr %d, i64 1
  %v = load i32, ptr %s, align 4
  store i32 %v, ptr %d, align 4
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @reads_ahead_downwards(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %k = sub i64 0, %i
  %d = getelementptr inbounds i32, ptr %p, i64 %k
  %s = getelementptr inbounds i32, ptr %d, i64 -1
  %v = load i32, ptr %s, align 4
  store i32 %v, ptr %d, align 4
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @halves_of_one_array(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  %s = getelementptr inbounds i32, ptr %d, i64 -8
  %v = load i32, ptr %s, align 4
  store i32 %v, ptr %d, align 4
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, 8
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @atomic(ptr noalias %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  %s = getelementptr inbounds i32, ptr %q, i64 %i
  %v = load atomic i32, ptr %s unordered, align 4
  store atomic i32 %v, ptr %d unordered, align 4
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @structs(ptr noalias %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds [3 x i32], ptr %p, i64 %i
  %s = getelementptr inbounds [3 x i32], ptr %q, i64 %i
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %d, ptr align 4 %s, i64 12, i1 false)
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @value_used_later(ptr noalias %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  %s = getelementptr inbounds i32, ptr %q, i64 %i
  %v = load i32, ptr %s, align 4
  store i32 %v, ptr %d, align 4
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret i32 %v
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
