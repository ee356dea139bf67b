target triple = "x86_64-unknown-linux-gnu"

define internal void @nothing(ptr %p) {
  ret void
}

define internal i8 @reads(ptr %p) {
  %value = load i8, ptr %p
  ret i8 %value
}

define internal void @writes(ptr %p) {
  store i8 0, ptr %p
  ret void
}

!llvm.ident = !{!0}

!0 = !{!"clang version 17.0.6"}
