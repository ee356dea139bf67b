; Two pairs of functions that call each other fold into one pair.
target triple = "x86_64-unknown-linux-gnu"

define internal void @ping(ptr %p) {
  store volatile i8 0, ptr %p
  call void @pong(ptr %p)
  ret void
}

define internal void @pong(ptr %p) {
  store volatile i16 0, ptr %p
  call void @ping(ptr %p)
  ret void
}

define internal void @tick(ptr %p) {
  store volatile i8 0, ptr %p
  call void @tock(ptr %p)
  ret void
}

define internal void @tock(ptr %p) {
  store volatile i16 0, ptr %p
  call void @tick(ptr %p)
  ret void
}

define void @caller(ptr %p) {
  call void @ping(ptr %p)
  call void @tick(ptr %p)
  ret void
}
