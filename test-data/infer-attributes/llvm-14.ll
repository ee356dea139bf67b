target triple = "x86_64-unknown-linux-gnu"

define internal void @nothing(i8* %p) {
  ret void
}

define internal i8 @reads(i8* %p) {
  %value = load i8, i8* %p
  ret i8 %value
}

define internal void @writes(i8* %p) {
  store i8 0, i8* %p
  ret void
}

!llvm.ident = !{!0}

!0 = !{!"clang version 14.0.6"}
