; BPF passes five arguments at most and returns no struct, so nothing is shared there.
; passes: outline<no-cost>,merge-functions<no-cost>
target triple = "bpfel"

define i64 @first(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e) {
  %ab = mul i64 %a, %b
  %cd = mul i64 %c, %d
  %sum = add i64 %ab, %cd
  %more = xor i64 %sum, %e
  %all = add i64 %more, 1
  ret i64 %all
}

define i64 @second(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e) {
  %ab = mul i64 %a, %b
  %cd = mul i64 %c, %d
  %sum = add i64 %ab, %cd
  %more = xor i64 %sum, %e
  %all = add i64 %more, 2
  ret i64 %all
}
