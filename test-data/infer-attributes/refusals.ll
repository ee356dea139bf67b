define void @preemptible() {
  ret void
}

define weak dso_local void @weak() {
  ret void
}

define linkonce_odr dso_local void @one_of_many() {
  ret void
}

define available_externally dso_local void @elsewhere() {
  ret void
}

define internal void @frozen() noinline optnone {
  ret void
}

define internal void @coroutine() presplitcoroutine {
  ret void
}

define internal void @instrumented() "instrument-function-entry-inlined"="mcount" {
  ret void
}

define internal void @with_prologue() prologue i8 144 {
  ret void
}

define internal void @collected() gc "shadow-stack" {
  ret void
}

define internal void @on_stack(ptr inalloca(i32) %p) {
  ret void
}

define internal void @calls_weak() {
  call void @weak()
  ret void
}
