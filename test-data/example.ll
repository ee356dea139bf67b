; Both branches work out the address of points[i] again, and the loop does so in every round.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%Point = type { i32, i32, [8 x i32] }

define i32 @coordinate(ptr %points, i64 %i, i1 %vertical) {
entry:
  br i1 %vertical, label %up, label %across

across:
  %x.address = getelementptr inbounds %Point, ptr %points, i64 %i, i32 0
  %x = load i32, ptr %x.address, align 4
  ret i32 %x

up:
  %y.address = getelementptr inbounds %Point, ptr %points, i64 %i, i32 1
  %y = load i32, ptr %y.address, align 4
  ret i32 %y
}

define i32 @total_weight(ptr %points, i64 %i) {
entry:
  br label %loop

loop:
  %k = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %new.sum, %loop ]
  %address = getelementptr inbounds %Point, ptr %points, i64 %i, i32 2, i64 %k
  %weight = load i32, ptr %address, align 4
  %new.sum = add i32 %sum, %weight
  %next = add nuw i64 %k, 1
  %more = icmp ult i64 %next, 8
  br i1 %more, label %loop, label %done

done:
  ret i32 %new.sum
}
