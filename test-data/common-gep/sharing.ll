; passes: common-gep
target datalayout = "e-p1:32:32-p2:64:64:64:32-p3:128:128-i64:64-ni:4"

%Point = type { i32, i32, i32 }
%Rows = type { i64, [8 x i32], [8 x i32] }

declare void @use(...)

define i32 @fields_of_one_element(ptr %a, i64 %i) {
  %x = getelementptr inbounds %Point, ptr %a, i64 %i, i32 0
  %u = load i32, ptr %x
  %y = getelementptr inbounds %Point, ptr %a, i64 %i, i32 1
  %v = load i32, ptr %y
  %sum = add i32 %u, %v
  ret i32 %sum
}

define void @one_offset_in_four_spellings(ptr %p) {
  %field = getelementptr inbounds %Point, ptr %p, i64 0, i32 2
  %bytes = getelementptr inbounds i8, ptr %p, i16 8
  %half = getelementptr inbounds i32, ptr %p, i64 1
  %halves = getelementptr inbounds i16, ptr %half, i32 2
  %truncated = getelementptr i64, ptr %p, i128 18446744073709551617
  call void (...) @use(ptr %field, ptr %bytes, ptr %halves, ptr %truncated)
  ret void
}

define void @one_index_in_three_spellings(ptr %p, i32 %i) {
  %wide = sext i32 %i to i64
  %typed = getelementptr inbounds %Point, ptr %p, i64 %wide
  %again = sext i32 %i to i64
  %scaled = mul nsw i64 %again, 12
  %bytes = getelementptr inbounds i8, ptr %p, i64 %scaled
  %narrow = getelementptr inbounds [3 x i32], ptr %p, i32 %i
  call void (...) @use(ptr %typed, ptr %bytes, ptr %narrow)
  ret void
}

; A product that may wrap at 32 bits, and a zero extension, are other numbers.
define void @indices_that_only_look_equal(ptr %p, i32 %i) {
  %typed = getelementptr i32, ptr %p, i32 %i
  %scaled = shl i32 %i, 2
  %bytes = getelementptr i8, ptr %p, i32 %scaled
  %wide = zext i32 %i to i64
  %unsigned = getelementptr i32, ptr %p, i64 %wide
  call void (...) @use(ptr %typed, ptr %bytes, ptr %unsigned)
  ret void
}

define void @constants_before_the_index(ptr %rows, i64 %i) {
  %first = getelementptr inbounds %Rows, ptr %rows, i64 0, i32 1, i64 %i
  %second = getelementptr inbounds %Rows, ptr %rows, i64 0, i32 2, i64 %i
  call void (...) @use(ptr %first, ptr %second)
  ret void
}

define void @non_integral_pointers_are_not_reordered(ptr addrspace(4) %rows, i64 %i) {
  %first = getelementptr inbounds %Rows, ptr addrspace(4) %rows, i64 0, i32 1, i64 %i
  %second = getelementptr inbounds %Rows, ptr addrspace(4) %rows, i64 0, i32 2, i64 %i
  call void (...) @use(ptr addrspace(4) %first, ptr addrspace(4) %second)
  ret void
}

define void @offsets_wrap_at_the_index_width(ptr addrspace(1) %p, ptr addrspace(2) %q, ptr %r) {
  %p.near = getelementptr i8, ptr addrspace(1) %p, i64 4
  %p.far = getelementptr i8, ptr addrspace(1) %p, i64 4294967300
  %q.near = getelementptr i8, ptr addrspace(2) %q, i64 4
  %q.far = getelementptr i8, ptr addrspace(2) %q, i64 4294967300
  %r.near = getelementptr i8, ptr %r, i64 4
  %r.far = getelementptr i8, ptr %r, i64 4294967300
  call void (...) @use(ptr addrspace(1) %p.near, ptr addrspace(1) %p.far)
  call void (...) @use(ptr addrspace(2) %q.near, ptr addrspace(2) %q.far)
  call void (...) @use(ptr %r.near, ptr %r.far)
  ret void
}

define void @scalable_types_are_compared_by_type(ptr %p, i64 %i) {
  %a = getelementptr <vscale x 4 x i32>, ptr %p, i64 1
  %b = getelementptr <vscale x 4 x i32>, ptr %p, i64 1, i64 %i
  %fixed = getelementptr <4 x i32>, ptr %p, i64 1
  %bit = getelementptr <8 x i1>, ptr %p, i64 0, i64 %i
  %byte = getelementptr i8, ptr %p, i64 %i
  call void (...) @use(ptr %a, ptr %b, ptr %fixed, ptr %bit, ptr %byte)
  ret void
}

define void @chains(ptr %p, i64 %i, i64 %j) {
  %rows = getelementptr inbounds %Rows, ptr %p, i64 %i
  %row = getelementptr inbounds %Rows, ptr %rows, i64 0, i32 2
  %joined = getelementptr inbounds [8 x i32], ptr %row, i64 0, i64 %j
  %step = getelementptr inbounds i16, ptr %p, i64 %i
  %no.type.fits = getelementptr inbounds i16, ptr %step, i64 %j
  call void (...) @use(ptr %joined, ptr %no.type.fits)
  ret void
}

define void @identities_and_dead_code(ptr %p, i64 %i) {
  %zero = getelementptr inbounds %Point, ptr %p, i64 0, i32 0
  %empty = getelementptr {}, ptr %p, i64 %i
  %there = getelementptr i8, ptr %p, i64 4
  %back = getelementptr i32, ptr %there, i64 -1
  %next = add i64 %i, 1
  %unused = getelementptr i32, ptr %p, i64 %next
  call void (...) @use(ptr %zero, ptr %empty, ptr %back)
  ret void
}

define i32 @nothing_to_gain(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr nusw %Rows, ptr %p, i64 %i, i32 1, i64 %j
  %b = getelementptr inbounds %Point, ptr %p, i64 -1, i32 1
  %c = getelementptr i8, ptr %b, i64 2
  call void (...) @use(ptr %a, ptr %b, ptr %c)
  %d = getelementptr inbounds %Point, ptr %p, i64 %j, i32 2
  %v = load i32, ptr %d
  ret i32 %v
}

define void @left_alone(ptr %p, <2 x i64> %lanes, ptr addrspace(3) %wide) {
  %a = getelementptr i32, ptr %p, <2 x i64> %lanes
  %b = getelementptr i32, ptr %p, <2 x i64> %lanes
  %c = getelementptr i8, ptr addrspace(3) %wide, i64 0
  call void (...) @use(<2 x ptr> %a, <2 x ptr> %b, ptr addrspace(3) %c)
  ret void
}

define ptr @not_optimized(ptr %p) noinline optnone {
  %zero = getelementptr i8, ptr %p, i64 0
  ret ptr %zero
}
