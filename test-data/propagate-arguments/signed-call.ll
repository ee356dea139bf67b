target triple = "aarch64-unknown-linux-gnu"

declare void @unsigned()

define internal void @dispatch(ptr %callee, i1 %is_signed) {
  br i1 %is_signed, label %signed, label %plain

signed:
  call void %callee() [ "ptrauth"(i32 0, i64 0) ]
  ret void

plain:
  call void %callee()
  ret void
}

define void @caller() {
  call void @dispatch(ptr @unsigned, i1 false)
  ret void
}
