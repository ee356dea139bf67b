; Equal functions, each of which may lose only as much as its linkage allows.
target triple = "x86_64-unknown-linux-gnu"
$inline = comdat any
@llvm.used = appending global [1 x ptr] [ptr @pinned], section "llvm.metadata"

define dso_local i32 @kept(i32 %x) {
  %r = mul nsw i32 %x, %x
  ret i32 %r
}

define internal i32 @local(i32 %x) {
  %r = mul i32 %x, %x
  ret i32 %r
}

define linkonce_odr i32 @inline(i32 %x) unnamed_addr comdat {
  %r = mul nsw i32 %x, %x
  ret i32 %r
}

define weak i32 @replaceable(i32 %x) {
  %r = mul nsw i32 %x, %x
  ret i32 %r
}

define internal i32 @pinned(i32 %x) {
  %r = mul nsw i32 %x, %x
  ret i32 %r
}

define internal i32 @elsewhere(i32 %x) section ".boot" {
  %r = mul nsw i32 %x, %x
  ret i32 %r
}

define void @caller() {
  call i32 @local(i32 2)
  call i32 @inline(i32 2)
  call i32 @replaceable(i32 2)
  call i32 @pinned(i32 2)
  call i32 @elsewhere(i32 2)
  ret void
}
