target triple = "x86_64-unknown-linux-gnu"

define internal double @floor(double %x, double %step) {
  %steps = fdiv double %x, %step
  ret double %steps
}

define internal void @_ZdlPvm(ptr %block, i64 %size) nobuiltin {
  ret void
}

define double @caller(double %x, ptr %block) {
  %steps = call double @floor(double %x, double 10.0)
  call void @_ZdlPvm(ptr %block, i64 4) builtin
  ret double %steps
}
