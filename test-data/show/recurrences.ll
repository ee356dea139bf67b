; Loops as a frontend writes them, once their variables are promoted.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

define void @up(ptr %p, i32 %n) {
entry:
  br label %for.cond

for.cond:
  %i.0 = phi i32 [ 0, %entry ], [ %inc, %for.inc ]
  %cmp = icmp slt i32 %i.0, %n
  br i1 %cmp, label %for.body, label %for.cond.cleanup

for.cond.cleanup:
  br label %for.end

for.body:
  %idxprom = sext i32 %i.0 to i64
  %arrayidx = getelementptr inbounds i32, ptr %p, i64 %idxprom
  store i32 0, ptr %arrayidx, align 4
  br label %for.inc

for.inc:
  %inc = add nsw i32 %i.0, 1
  br label %for.cond

for.end:
  ret void
}

define void @neighbours(ptr %p, i32 %n, i32 %k) {
entry:
  br label %for.cond

for.cond:
  %i.0 = phi i32 [ 1, %entry ], [ %inc, %for.inc ]
  %cmp = icmp sle i32 %i.0, %n
  br i1 %cmp, label %for.body, label %for.cond.cleanup

for.cond.cleanup:
  br label %for.end

for.body:
  %add = add nsw i32 %i.0, %k
  %idxprom = sext i32 %add to i64
  %arrayidx = getelementptr inbounds i32, ptr %p, i64 %idxprom
  %0 = load i32, ptr %arrayidx, align 4
  %sub = sub nsw i32 %i.0, 1
  %idxprom1 = sext i32 %sub to i64
  %arrayidx2 = getelementptr inbounds i32, ptr %p, i64 %idxprom1
  store i32 %0, ptr %arrayidx2, align 4
  br label %for.inc

for.inc:
  %inc = add nsw i32 %i.0, 1
  br label %for.cond

for.end:
  ret void
}

define void @unsigned_up(ptr %p, i32 %a, i32 %n) {
entry:
  br label %for.cond

for.cond:
  %i.0 = phi i32 [ %a, %entry ], [ %inc, %for.inc ]
  %cmp = icmp ult i32 %i.0, %n
  br i1 %cmp, label %for.body, label %for.cond.cleanup

for.cond.cleanup:
  br label %for.end

for.body:
  %idxprom = zext i32 %i.0 to i64
  %arrayidx = getelementptr inbounds nuw i32, ptr %p, i64 %idxprom
  store i32 0, ptr %arrayidx, align 4
  br label %for.inc

for.inc:
  %inc = add i32 %i.0, 1
  br label %for.cond

for.end:
  ret void
}

define void @may_wrap(ptr %p, i32 %a, i32 %n) {
entry:
  br label %for.cond

for.cond:
  %i.0 = phi i32 [ %a, %entry ], [ %inc, %for.inc ]
  %cmp = icmp ule i32 %i.0, %n
  br i1 %cmp, label %for.body, label %for.cond.cleanup

for.cond.cleanup:
  br label %for.end

for.body:
  %idxprom = zext i32 %i.0 to i64
  %arrayidx = getelementptr inbounds nuw i32, ptr %p, i64 %idxprom
  store i32 0, ptr %arrayidx, align 4
  br label %for.inc

for.inc:
  %inc = add i32 %i.0, 1
  br label %for.cond

for.end:
  ret void
}

define void @down(ptr %p, i32 %n) {
entry:
  %sub = sub nsw i32 %n, 1
  br label %for.cond

for.cond:
  %i.0 = phi i32 [ %sub, %entry ], [ %sub1, %for.inc ]
  %cmp = icmp sge i32 %i.0, 0
  br i1 %cmp, label %for.body, label %for.cond.cleanup

for.cond.cleanup:
  br label %for.end

for.body:
  %idxprom = sext i32 %i.0 to i64
  %arrayidx = getelementptr inbounds i32, ptr %p, i64 %idxprom
  store i32 0, ptr %arrayidx, align 4
  br label %for.inc

for.inc:
  %sub1 = sub nsw i32 %i.0, 3
  br label %for.cond

for.end:
  ret void
}

define void @post_decrement(ptr %p, i32 %n) {
entry:
  br label %while.cond

while.cond:
  %n.addr.0 = phi i32 [ %n, %entry ], [ %dec, %while.body ]
  %dec = add i32 %n.addr.0, -1
  %tobool = icmp ne i32 %n.addr.0, 0
  br i1 %tobool, label %while.body, label %while.end

while.body:
  %idxprom = zext i32 %dec to i64
  %arrayidx = getelementptr inbounds nuw i8, ptr %p, i64 %idxprom
  store i8 0, ptr %arrayidx, align 1
  br label %while.cond

while.end:
  ret void
}

define void @until_end(ptr %p, ptr %end) {
entry:
  br label %for.cond

for.cond:
  %p.addr.0 = phi ptr [ %p, %entry ], [ %incdec.ptr, %for.inc ]
  %cmp = icmp ne ptr %p.addr.0, %end
  br i1 %cmp, label %for.body, label %for.end

for.body:
  store i32 0, ptr %p.addr.0, align 4
  br label %for.inc

for.inc:
  %incdec.ptr = getelementptr inbounds nuw i32, ptr %p.addr.0, i32 1
  br label %for.cond

for.end:
  ret void
}

define void @below_end(ptr %p, ptr %end) {
entry:
  br label %while.cond

while.cond:
  %p.addr.0 = phi ptr [ %p, %entry ], [ %incdec.ptr, %while.body ]
  %cmp = icmp ult ptr %p.addr.0, %end
  br i1 %cmp, label %while.body, label %while.end

while.body:
  %incdec.ptr = getelementptr inbounds nuw i32, ptr %p.addr.0, i32 1
  store i32 0, ptr %p.addr.0, align 4
  br label %while.cond

while.end:
  ret void
}

define void @two_exits(ptr %p, ptr %end, i64 %n) {
entry:
  br label %for.cond

for.cond:
  %p.addr.0 = phi ptr [ %p, %entry ], [ %incdec.ptr, %for.inc ]
  %i.0 = phi i64 [ 0, %entry ], [ %inc, %for.inc ]
  %cmp = icmp ne ptr %p.addr.0, %end
  br i1 %cmp, label %for.body, label %for.cond.cleanup

for.cond.cleanup:
  br label %cleanup

for.body:
  %cmp1 = icmp sge i64 %i.0, %n
  br i1 %cmp1, label %if.then, label %if.end

if.then:
  br label %cleanup

if.end:
  store i32 0, ptr %p.addr.0, align 4
  br label %for.inc

for.inc:
  %incdec.ptr = getelementptr inbounds nuw i32, ptr %p.addr.0, i32 1
  %inc = add nsw i64 %i.0, 1
  br label %for.cond

cleanup:
  br label %for.end

for.end:
  ret void
}

define void @nest(ptr %p, i32 %n) {
entry:
  br label %for.cond

for.cond:
  %i.0 = phi i32 [ 0, %entry ], [ %inc8, %for.inc7 ]
  %cmp = icmp slt i32 %i.0, %n
  br i1 %cmp, label %for.body, label %for.cond.cleanup

for.cond.cleanup:
  br label %for.end9

for.body:
  br label %for.cond1

for.cond1:
  %j.0 = phi i32 [ %i.0, %for.body ], [ %inc, %for.inc ]
  %cmp2 = icmp slt i32 %j.0, 10
  br i1 %cmp2, label %for.body4, label %for.cond.cleanup3

for.cond.cleanup3:
  br label %for.end

for.body4:
  %idxprom = sext i32 %i.0 to i64
  %arrayidx = getelementptr inbounds [10 x i16], ptr %p, i64 %idxprom
  %idxprom5 = sext i32 %j.0 to i64
  %arrayidx6 = getelementptr inbounds [10 x i16], ptr %arrayidx, i64 0, i64 %idxprom5
  store i16 0, ptr %arrayidx6, align 2
  br label %for.inc

for.inc:
  %inc = add nsw i32 %j.0, 1
  br label %for.cond1

for.end:
  br label %for.inc7

for.inc7:
  %inc8 = add nsw i32 %i.0, 1
  br label %for.cond

for.end9:
  ret void
}

define void @rotated(ptr %p, i64 %n) {
entry:
  %cmp = icmp sgt i64 %n, 0
  br i1 %cmp, label %if.then, label %if.end

if.then:
  br label %do.body

do.body:
  %i.0 = phi i64 [ 0, %if.then ], [ %inc, %do.cond ]
  %arrayidx = getelementptr inbounds i64, ptr %p, i64 %i.0
  store i64 0, ptr %arrayidx, align 8
  br label %do.cond

do.cond:
  %inc = add nsw i64 %i.0, 1
  %cmp1 = icmp slt i64 %inc, %n
  br i1 %cmp1, label %do.body, label %do.end

do.end:
  br label %if.end

if.end:
  ret void
}

