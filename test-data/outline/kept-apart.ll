; Only @plain and @inline may share code, and only under `linkonce`.
; passes: outline<no-cost>
; passes: outline<no-cost;no-linkonce>
define i32 @plain(i32 %x) {
  %a = mul i32 %x, %x
  %b = xor i32 %a, %x
  ret i32 %b
}

define linkonce_odr i32 @inline(i32 %x) {
  %a = mul i32 %x, %x
  %b = xor i32 %a, %x
  ret i32 %b
}

define available_externally i32 @elsewhere(i32 %x) {
  %a = mul i32 %x, %x
  %b = xor i32 %a, %x
  ret i32 %b
}

define i32 @forbidden(i32 %x) "nooutline" {
  %a = mul i32 %x, %x
  %b = xor i32 %a, %x
  ret i32 %b
}

define i32 @in_section(i32 %x) section ".boot" {
  %a = mul i32 %x, %x
  %b = xor i32 %a, %x
  ret i32 %b
}

define i32 @other_features(i32 %x) "target-features"="+avx2" {
  %a = mul i32 %x, %x
  %b = xor i32 %a, %x
  ret i32 %b
}

declare void @check(i64) nomerge

define void @distinct_calls(i64 %x) {
  %a = add i64 %x, %x
  call void @check(i64 %a)
  %b = add i64 %x, %x
  call void @check(i64 %b)
  ret void
}
