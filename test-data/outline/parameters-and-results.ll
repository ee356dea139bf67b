; Constants and callees that differ are passed in, and the copies need different results.
; passes: outline<no-cost>
declare hidden i32 @left(i32)
declare hidden i32 @right(i32)

define i32 @f(i32 %x) {
  %a = mul i32 %x, 10
  %b = call i32 @left(i32 %a)
  %c = xor i32 %b, 10
  %r = sub i32 %a, %c
  ret i32 %r
}

define i32 @g(i32 %x) {
  %a = mul i32 %x, 60
  %b = call i32 @right(i32 %a)
  %c = xor i32 %b, 60
  %r = or i32 %b, %x
  ret i32 %r
}
