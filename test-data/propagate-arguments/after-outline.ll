; The callers of a function that a pass has added know it only as a declaration.
; passes: outline<no-cost>,propagate-arguments

define i32 @first(ptr %p, i32 %x) {
  %a = load i32, ptr %p
  %b = mul i32 %a, %x
  %c = xor i32 %b, %a
  %d = udiv i32 %c, 3
  ret i32 %d
}

define i32 @second(ptr %p, i32 %x) {
  %a = load i32, ptr %p
  %b = mul i32 %a, %x
  %c = xor i32 %b, %a
  %d = shl i32 %c, 3
  ret i32 %d
}
