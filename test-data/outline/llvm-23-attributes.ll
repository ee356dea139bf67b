; The new function keeps the handling of denormals. nooutline and noipa are keywords since LLVM 23.
; passes: outline<no-cost>
; passes: merge-functions<no-cost>
target triple = "x86_64-unknown-linux-gnu"

define float @spared(float %x) denormal_fpenv(preservesign) nooutline {
  %a = fmul float %x, %x
  %b = fadd float %a, %x
  ret float %b
}

define float @first(float %x) denormal_fpenv(preservesign) noipa {
  %a = fmul float %x, %x
  %b = fadd float %a, %x
  ret float %b
}

define float @second(float %x) denormal_fpenv(preservesign) noipa {
  %a = fmul float %x, %x
  %b = fadd float %a, %x
  ret float %b
}
