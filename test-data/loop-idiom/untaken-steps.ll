; With one row the stride is never added, so it may be poison.

; The stride is frozen before it is multiplied by the round.
define void @widened(ptr %p, i32 %stride, i64 %rows) {
entry:
  br label %outer
outer:
  %row = phi i64 [ 0, %entry ], [ %next.row, %latch ]
  %offset = phi i32 [ 0, %entry ], [ %next.offset, %latch ]
  %start = sext i32 %offset to i64
  br label %inner
inner:
  %i = phi i64 [ 0, %outer ], [ %next, %inner ]
  %k = add i64 %start, %i
  %at = getelementptr i8, ptr %p, i64 %k
  store i8 0, ptr %at, align 1
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 40
  br i1 %more, label %inner, label %latch
latch:
  %next.offset = add nsw i32 %offset, %stride
  %next.row = add i64 %row, 1
  %more.rows = icmp ult i64 %next.row, %rows
  br i1 %more.rows, label %outer, label %done
done:
  ret void
}

; The product is poison in the first round, and cannot stand for the offset.
define void @beside_a_product(ptr %p, i32 %stride, i64 %rows) {
entry:
  br label %outer
outer:
  %row = phi i64 [ 0, %entry ], [ %next.row, %latch ]
  %offset = phi i32 [ 0, %entry ], [ %next.offset, %latch ]
  %start = sext i32 %offset to i64
  %wide = sext i32 %stride to i64
  %product = mul i64 %wide, %row
  call void @use(i64 %product)
  br label %inner
inner:
  %i = phi i64 [ 0, %outer ], [ %next, %inner ]
  %k = add i64 %start, %i
  %at = getelementptr i8, ptr %p, i64 %k
  store i8 0, ptr %at, align 1
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 40
  br i1 %more, label %inner, label %latch
latch:
  %next.offset = add nsw i32 %offset, %stride
  %next.row = add i64 %row, 1
  %more.rows = icmp ult i64 %next.row, %rows
  br i1 %more.rows, label %outer, label %done
done:
  ret void
}

; The phi itself is safe to use.
define void @induction(ptr %p, i64 %stride, i64 %rows) {
entry:
  br label %outer
outer:
  %row = phi i64 [ 0, %entry ], [ %next.row, %latch ]
  %start = phi i64 [ 0, %entry ], [ %next.offset, %latch ]
  br label %inner
inner:
  %i = phi i64 [ 0, %outer ], [ %next, %inner ]
  %k = add i64 %start, %i
  %at = getelementptr i8, ptr %p, i64 %k
  store i8 0, ptr %at, align 1
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 40
  br i1 %more, label %inner, label %latch
latch:
  %next.offset = add i64 %start, %stride
  %next.row = add i64 %row, 1
  %more.rows = icmp ult i64 %next.row, %rows
  br i1 %more.rows, label %outer, label %done
done:
  ret void
}

declare void @use(i64)
