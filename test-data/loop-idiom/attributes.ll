target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Another thread may own the memory until the call.
define void @call_may_synchronize(ptr %p, ptr noalias %lock, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @acquire(ptr %lock)
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 0, ptr %at, align 4
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

define void @call_does_not_synchronize(ptr %p, ptr noalias %lock, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @acquire(ptr %lock) nosync
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 0, ptr %at, align 4
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

define void @barrier(ptr %p, i64 %n) convergent {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  call void @wait_for_all()
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 0, ptr %at, align 4
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

define void @strict_floats(ptr %p, i64 %n) strictfp {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr %p, i64 %i
  store i32 0, ptr %at, align 4
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; The library takes no pointer into a segment.
define void @segment(ptr addrspace(256) %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr addrspace(256) %p, i64 %i
  store i32 0, ptr addrspace(256) %at, align 4
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

; The store leaves undefined padding, where a copy could bring poison.
define void @padding(ptr noalias %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %from = getelementptr { i8, i32 }, ptr %q, i64 %i
  %v = load { i8, i32 }, ptr %from, align 4
  %at = getelementptr { i8, i32 }, ptr %p, i64 %i
  store { i8, i32 } %v, ptr %at, align 4
  %next = add nuw i64 %i, 1
  %again = icmp ult i64 %next, %n
  br i1 %again, label %loop, label %done
done:
  ret void
}

declare void @acquire(ptr captures(none)) nounwind willreturn memory(argmem: readwrite)
declare void @wait_for_all() convergent nounwind willreturn memory(none)
