; Passing the address of %count would move it to the unsafe stack.
; passes: outline<no-cost>
target triple = "x86_64-unknown-linux-gnu"

define i32 @first(i32 %x) safestack {
  %count = alloca i32
  store volatile i32 %x, ptr %count
  %a = load volatile i32, ptr %count
  store volatile i32 1, ptr %count
  ret i32 %a
}

define i32 @second(i32 %x) safestack {
  %count = alloca i32
  store volatile i32 %x, ptr %count
  %a = load volatile i32, ptr %count
  store volatile i32 2, ptr %count
  ret i32 %a
}
