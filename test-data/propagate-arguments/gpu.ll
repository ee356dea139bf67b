; passes: simplify-globals,propagate-arguments
target triple = "nvptx64-nvidia-cuda"

@set_by_host = internal unnamed_addr global i32 1

define internal void @callee(i32 %x) unnamed_addr {
  ret void
}

define void @main() unnamed_addr {
  %x = load i32, ptr @set_by_host
  call void @callee(i32 %x)
  ret void
}
