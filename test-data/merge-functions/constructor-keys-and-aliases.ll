; A constructor runs once for the copy of its key that the linker keeps, so the key stays itself.
; A strong alias may be defined in several modules only while its target is in a comdat.
; passes: merge-functions<no-cost>
target triple = "x86_64-unknown-linux-gnu"

$key = comdat any
$target = comdat any

@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr @key }]
@strong = unnamed_addr alias i32 (i32), ptr @target

declare void @start()

define i32 @plain(i32 %x) unnamed_addr {
  %r = mul i32 %x, 3
  ret i32 %r
}

define linkonce_odr i32 @key(i32 %x) unnamed_addr comdat {
  %r = mul i32 %x, 3
  ret i32 %r
}

define linkonce_odr i32 @target(i32 %x) unnamed_addr comdat {
  %r = mul i32 %x, 3
  ret i32 %r
}
