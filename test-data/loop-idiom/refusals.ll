; Near misses, each with its reason.
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128-ni:1"

define void @volatile(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  store volatile i32 0, ptr %d
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @ordered(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  store atomic i32 0, ptr %d monotonic, align 4
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @atomic_fill(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  store atomic i32 0, ptr %d unordered, align 4
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @atomic_underaligned(ptr noalias %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  %s = getelementptr inbounds i32, ptr %q, i64 %i
  %v = load i32, ptr %s, align 2
  store atomic i32 %v, ptr %d unordered, align 4
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @nontemporal(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %d, !nontemporal !0
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @scalable(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds <vscale x 4 x i32>, ptr %p, i64 %i
  store <vscale x 4 x i32> zeroinitializer, ptr %d
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @non_integral(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i64, ptr %p, i64 %i
  store ptr addrspace(1) null, ptr %d
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @memcpy(ptr noalias %p, ptr %q, i64 %n) {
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

define void @forbidden(ptr %p, i64 %n) "no-builtin-memset" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %d, align 4
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @may_throw(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %d, align 4
  call void @pure_but_throwing()
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @bundle(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %d, align 4
  call void @pure() [ "deopt"() ]
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @irreducible(ptr %p, i64 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %d, align 4
  br i1 %c, label %a, label %b
a:
  br i1 %c, label %b, label %latch
b:
  br label %a
latch:
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @endless_inner_loop(ptr %p, i64 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %d, align 4
  br label %spin
spin:
  br i1 %c, label %spin, label %latch
latch:
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @second_exit(ptr %p, i64 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %d, align 4
  br i1 %c, label %done, label %latch
latch:
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @conditional(ptr %p, i64 %n, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %latch ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  br i1 %c, label %set, label %latch
set:
  store i32 0, ptr %d, align 4
  br label %latch
latch:
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @squares(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %k = mul i64 %i, %i
  %d = getelementptr inbounds i32, ptr %p, i64 %k
  store i32 0, ptr %d, align 4
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @gaps(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i64, ptr %p, i64 %i
  store i32 0, ptr %d, align 4
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @varying_byte(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i8, ptr %p, i64 %i
  %b = trunc i64 %i to i8
  store i8 %b, ptr %d
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @gather(ptr noalias %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  %s = getelementptr inbounds i64, ptr %q, i64 %i
  %v = load i32, ptr %s, align 4
  store i32 %v, ptr %d, align 4
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @destination_read(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %d, align 4
  call void @reads(ptr %p)
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @source_written(ptr noalias %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  %s = getelementptr inbounds i32, ptr %q, i64 %i
  %v = load i32, ptr %s, align 4
  store i32 %v, ptr %d, align 4
  store i32 5, ptr %q
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @may_overlap(ptr %p, ptr %q, i64 %n) {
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

define void @smear(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  %s = getelementptr inbounds i32, ptr %d, i64 -1
  %v = load i32, ptr %s, align 4
  store i32 %v, ptr %d, align 4
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define i32 @moved_value_used(ptr %p, i64 %n) {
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
  ret i32 %v
}

define void @indirect_entry(ptr %p, i64 %n, ptr %to) {
entry:
  indirectbr ptr %to, [ label %loop ]
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 0, ptr %d, align 4
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

declare void @pure() memory(none) nounwind willreturn
declare void @pure_but_throwing() memory(none) willreturn
declare void @reads(ptr) memory(argmem: read) nounwind willreturn

!0 = !{i32 1}
