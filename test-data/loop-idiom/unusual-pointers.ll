target datalayout = "e-p:16:16-pe200:128:128:128:64-ni:7"

; The load runs in few rounds, so its address can wrap around and come back to the fill.
define i32 @rare_load_wraps(ptr %p, i16 %n) {
entry:
  br label %loop
loop:
  %i = phi i16 [ 0, %entry ], [ %next, %latch ]
  %last = phi i32 [ 0, %entry ], [ %seen, %latch ]
  %down = sub i16 -1, %i
  %at = getelementptr i8, ptr %p, i16 %down
  store i8 0, ptr %at, align 1
  %rare = icmp eq i16 %i, 12000
  br i1 %rare, label %look, label %latch
look:
  %up = getelementptr i32, ptr %p, i16 %i
  %v = load i32, ptr %up, align 1
  br label %latch
latch:
  %seen = phi i32 [ %last, %loop ], [ %v, %look ]
  %next = add nuw i16 %i, 1
  %again = icmp ult i16 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret i32 %seen
}

; An integer store clears the tag of a pointer, and a copy would carry it over.
define void @tags(ptr noalias %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr i128, ptr %q, i64 %i
  %v = load i128, ptr %from, align 16
  %at = getelementptr i128, ptr %p, i64 %i
  store i128 %v, ptr %at, align 16
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; The number of an unstable pointer may differ from round to round.
define void @unstable_number(ptr %p, ptr addrspace(7) %object, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %byte = ptrtoint ptr addrspace(7) %object to i8
  %at = getelementptr i8, ptr %p, i64 %i
  store i8 %byte, ptr %at, align 1
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}
