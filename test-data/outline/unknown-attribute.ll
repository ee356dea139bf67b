; Nothing says what the back end makes of this attribute.
; passes: outline<no-cost>,merge-functions<no-cost>
target triple = "x86_64-unknown-linux-gnu"

define i32 @first(i32 %x) "vendor-prologue" {
  %a = mul i32 %x, %x
  %b = xor i32 %a, 1
  ret i32 %b
}

define i32 @second(i32 %x) "vendor-prologue" {
  %a = mul i32 %x, %x
  %b = xor i32 %a, 2
  ret i32 %b
}
