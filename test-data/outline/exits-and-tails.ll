; The first pair leaves by two exits, and the second ends in a return.
; passes: outline<no-cost>
declare void @note(i32)

define void @check_a(ptr %p) {
  %v = load i32, ptr %p
  %zero = icmp eq i32 %v, 0
  br i1 %zero, label %no, label %again
again:
  %big = icmp ugt i32 %v, 9
  br i1 %big, label %no, label %yes
yes:
  fence seq_cst
  ret void
no:
  unreachable
}

define void @check_b(ptr %p) {
  %v = load i32, ptr %p
  %zero = icmp eq i32 %v, 0
  br i1 %zero, label %no, label %again
again:
  %big = icmp ugt i32 %v, 9
  br i1 %big, label %no, label %yes
yes:
  call void @note(i32 1)
  br label %no
no:
  ret void
}

define i64 @end_a(i64 %x) {
  %a = shl i64 %x, 3
  %b = mul i64 %a, %a
  %c = sub i64 %b, 1
  ret i64 %c
}

define i64 @end_b(i64 %x) {
  %a = and i64 %x, 3
  %b = mul i64 %a, %a
  %c = sub i64 %b, 1
  ret i64 %c
}
