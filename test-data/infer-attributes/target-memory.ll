target triple = "aarch64-unknown-linux-gnu"

define internal void @caller() {
  call void @sets_mode()
  ret void
}

declare void @sets_mode() memory(target_mem0: write)
