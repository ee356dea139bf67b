; clang 23 marks each function `nooutline` under -mno-outline. None of them may become a stub.
; passes: merge-functions<no-cost>
target triple = "x86_64-unknown-linux-gnu"

define i32 @triple(i32 %x) nooutline {
  %product = mul i32 %x, 3
  ret i32 %product
}

define i32 @quintuple(i32 %x) nooutline {
  %product = mul i32 %x, 5
  ret i32 %product
}
