; In a function of its own, or with another mask, the shift would call __ashldi3.
; passes: outline<no-cost>
; passes: merge-functions<no-cost>
target triple = "thumbv7m-unknown-none-eabi"

define i64 @first(i64 %x, i64 %n) {
  %amount = and i64 %n, 15
  %shifted = shl i64 %x, %amount
  ret i64 %shifted
}

define i64 @second(i64 %x, i64 %n) {
  %amount = and i64 %n, 31
  %shifted = shl i64 %x, %amount
  ret i64 %shifted
}
