define internal void @callee(i8* %p) {
  ret void
}

define void @main() {
  call void @callee(i8* null)
  ret void
}
