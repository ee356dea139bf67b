target triple = "powerpc64le-unknown-linux-gnu"

define internal void @called() unnamed_addr {
  ret void
}

define void @caller() unnamed_addr {
  call void @called()
  ret void
}
