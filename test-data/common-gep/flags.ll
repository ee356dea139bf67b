; passes: common-gep
target datalayout = "e-i64:64"

%Pair = type { i32, i32 }

declare void @use(...)

define void @a_class_keeps_what_all_promise(ptr %p, i64 %i) {
  %a = getelementptr inbounds nuw i32, ptr %p, i64 %i
  %b = getelementptr nusw nuw i32, ptr %p, i64 %i
  call void (...) @use(ptr %a, ptr %b)
  ret void
}

define void @an_unused_gep_weakens_nothing(ptr %p, i64 %i) {
  %unused = getelementptr i32, ptr %p, i64 %i
  %a = getelementptr inbounds i32, ptr %p, i64 %i
  call void (...) @use(ptr %a)
  ret void
}

define void @joined_chains(ptr %p, ptr %q, ptr %r, i64 %i) {
  %p1 = getelementptr inbounds nuw %Pair, ptr %p, i64 %i
  %inbounds = getelementptr inbounds i8, ptr %p1, i64 4
  %q1 = getelementptr nusw nuw %Pair, ptr %q, i64 %i
  %nuw = getelementptr nusw nuw i8, ptr %q1, i64 4
  %r1 = getelementptr %Pair, ptr %r, i64 %i
  %plain = getelementptr inbounds i8, ptr %r1, i64 4
  call void (...) @use(ptr %inbounds, ptr %nuw, ptr %plain)
  ret void
}

define void @zero_offsets_neither_give_nor_take(ptr %p, ptr %q) {
  %p0 = getelementptr inbounds %Pair, ptr %p, i64 0, i32 0
  %plain = getelementptr i8, ptr %p0, i64 4
  %q0 = getelementptr %Pair, ptr %q, i64 0, i32 0
  %inbounds = getelementptr inbounds i8, ptr %q0, i64 4
  call void (...) @use(ptr %plain, ptr %inbounds)
  ret void
}

; Only the first promises that %p + 80 is in bounds.
define void @a_detour_is_not_shared(ptr %p) {
  %detour = getelementptr inbounds [4 x i32], ptr %p, i64 5, i64 -18
  %direct = getelementptr inbounds i8, ptr %p, i64 8
  call void (...) @use(ptr %detour, ptr %direct)
  ret void
}

define void @a_product_that_may_wrap(ptr %p, i64 %i) {
  %scaled = shl nuw i64 %i, 2
  %bytes = getelementptr inbounds nuw i8, ptr %p, i64 %scaled
  %typed = getelementptr inbounds nuw i32, ptr %p, i64 %i
  call void (...) @use(ptr %bytes, ptr %typed)
  ret void
}

; With no negative offset, %p + %i * 8 lies between %p and %y.
define void @reordering(ptr %p, ptr %q, i64 %i) {
  %x = getelementptr inbounds nuw %Pair, ptr %p, i64 %i
  %p4 = getelementptr inbounds nuw i8, ptr %p, i64 4
  %y = getelementptr inbounds nuw %Pair, ptr %p4, i64 %i
  %u = getelementptr inbounds %Pair, ptr %q, i64 %i
  %q4 = getelementptr inbounds i8, ptr %q, i64 4
  %v = getelementptr inbounds %Pair, ptr %q4, i64 %i
  call void (...) @use(ptr %x, ptr %y, ptr %u, ptr %v)
  ret void
}
