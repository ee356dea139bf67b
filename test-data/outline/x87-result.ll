; On 32-bit x86 a result comes back in an x87 register, which makes a signalling NaN quiet.
; A double that is only copied may therefore be no result.
; passes: outline<no-cost>
target triple = "i686-unknown-linux-gnu"

define void @first(ptr %from, ptr %to) "target-features"="+sse2" {
  %at = getelementptr i8, ptr %from, i32 8
  %v = load double, ptr %at
  store volatile double %v, ptr %to
  ret void
}

define void @second(ptr %from, ptr %to) "target-features"="+sse2" {
  %at = getelementptr i8, ptr %from, i32 8
  %v = load double, ptr %at
  store double %v, ptr %to
  ret void
}
