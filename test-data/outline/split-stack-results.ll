; __morestack keeps only the registers of one C result.
; passes: outline<no-cost>
target triple = "x86_64-unknown-linux-gnu"

define i64 @first(i64 %x) "split-stack" {
  %a = mul i64 %x, %x
  %b = xor i64 %a, %x
  %c = add i64 %b, %a
  call void asm sideeffect "", "r,r,r"(i64 %a, i64 %b, i64 %c)
  ret i64 1
}

define i64 @second(i64 %x) "split-stack" {
  %a = mul i64 %x, %x
  %b = xor i64 %a, %x
  %c = add i64 %b, %a
  call void asm sideeffect "", "r,r,r"(i64 %a, i64 %b, i64 %c)
  ret i64 2
}
