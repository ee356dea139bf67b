target datalayout = "e-i64:64-n8:16:32:64-po5:32:32"

define void @copy(ptr noalias %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds b64, ptr %p, i64 %i
  %s = getelementptr inbounds b64, ptr %q, i64 %i
  %v = load b64, ptr %s, align 8
  store b64 %v, ptr %d, align 8
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @constant_fill(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds b16, ptr %p, i64 %i
  store b16 257, ptr %d, align 2
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; `memset` takes an `i8`, which cannot hold part of a pointer.
define void @unknown_fill(ptr %p, b8 %x, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds b8, ptr %p, i64 %i
  store b8 %x, ptr %d, align 1
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; All the bits of `null` are set in this address space.
define void @null_of_ones(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds ptr addrspace(5), ptr %p, i64 %i
  store ptr addrspace(5) null, ptr %d, align 4
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; The source is the destination, one element back.
define void @source_through_bytes(ptr noalias %p, i64 %n) {
entry:
  %bytes = bitcast ptr %p to b64
  %alias = bitcast b64 %bytes to ptr
  %q = getelementptr i8, ptr %alias, i64 -8
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %d = getelementptr inbounds b64, ptr %p, i64 %i
  %s = getelementptr inbounds b64, ptr %q, i64 %i
  %v = load b64, ptr %s, align 8
  store b64 %v, ptr %d, align 8
  %next = add nuw i64 %i, 1
  %more = icmp ne i64 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}
