; Three functions that start a timer in the same way, each with its own period. -Oz shares that code.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

define void @start_blinker(ptr %t, i32 %clock) minsize nounwind optsize {
entry:
  store volatile i32 0, ptr %t, align 4
  %div = udiv i32 %clock, 1000
  %sub = add nsw i32 %div, -1
  %prescaler = getelementptr inbounds nuw i8, ptr %t, i64 4
  store volatile i32 %sub, ptr %prescaler, align 4
  %period = getelementptr inbounds nuw i8, ptr %t, i64 8
  store volatile i32 500, ptr %period, align 4
  %compare = getelementptr inbounds nuw i8, ptr %t, i64 12
  store volatile i32 250, ptr %compare, align 4
  %status = getelementptr inbounds nuw i8, ptr %t, i64 16
  store volatile i32 0, ptr %status, align 4
  store volatile i32 133, ptr %t, align 4
  br label %while.cond

while.cond:
  %0 = load volatile i32, ptr %status, align 4
  %and = and i32 %0, 1
  %tobool.not = icmp eq i32 %and, 0
  br i1 %tobool.not, label %while.cond, label %while.end

while.end:
  ret void
}

define void @start_motor(ptr %t, i32 %clock) minsize nounwind optsize {
entry:
  store volatile i32 0, ptr %t, align 4
  %div = udiv i32 %clock, 1000
  %sub = add nsw i32 %div, -1
  %prescaler = getelementptr inbounds nuw i8, ptr %t, i64 4
  store volatile i32 %sub, ptr %prescaler, align 4
  %period = getelementptr inbounds nuw i8, ptr %t, i64 8
  store volatile i32 20, ptr %period, align 4
  %compare = getelementptr inbounds nuw i8, ptr %t, i64 12
  store volatile i32 10, ptr %compare, align 4
  %status = getelementptr inbounds nuw i8, ptr %t, i64 16
  store volatile i32 0, ptr %status, align 4
  store volatile i32 133, ptr %t, align 4
  br label %while.cond

while.cond:
  %0 = load volatile i32, ptr %status, align 4
  %and = and i32 %0, 1
  %tobool.not = icmp eq i32 %and, 0
  br i1 %tobool.not, label %while.cond, label %while.end

while.end:
  tail call void @enable_interrupt(i32 3)
  ret void
}

declare void @enable_interrupt(i32)

define i32 @start_watchdog(ptr %t, i32 %clock) minsize nounwind optsize {
entry:
  tail call void @enable_interrupt(i32 7)
  store volatile i32 0, ptr %t, align 4
  %div = udiv i32 %clock, 1000
  %sub = add nsw i32 %div, -1
  %prescaler = getelementptr inbounds nuw i8, ptr %t, i64 4
  store volatile i32 %sub, ptr %prescaler, align 4
  %period = getelementptr inbounds nuw i8, ptr %t, i64 8
  store volatile i32 8000, ptr %period, align 4
  %compare = getelementptr inbounds nuw i8, ptr %t, i64 12
  store volatile i32 4000, ptr %compare, align 4
  %status = getelementptr inbounds nuw i8, ptr %t, i64 16
  store volatile i32 0, ptr %status, align 4
  store volatile i32 133, ptr %t, align 4
  br label %while.cond

while.cond:
  %0 = load volatile i32, ptr %status, align 4
  %and = and i32 %0, 1
  %tobool.not = icmp eq i32 %and, 0
  br i1 %tobool.not, label %while.cond, label %while.end

while.end:
  %1 = load volatile i32, ptr %period, align 4
  ret i32 %1
}
