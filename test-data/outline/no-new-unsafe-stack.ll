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

; Behind a call, the index would no longer be known to stay within %bytes.
define i8 @indexed_first(i32 %x) safestack {
  %bytes = alloca [16 x i8]
  %mixed = mul i32 %x, 77
  %low = and i32 %mixed, 15
  %index = zext i32 %low to i64
  %at = getelementptr i8, ptr %bytes, i64 %index
  %byte = load volatile i8, ptr %at
  ret i8 %byte
}

define i16 @indexed_second(i32 %x) safestack {
  %bytes = alloca [32 x i8]
  %mixed = mul i32 %x, 77
  %low = and i32 %mixed, 15
  %index = zext i32 %low to i64
  %at = getelementptr i8, ptr %bytes, i64 %index
  %half = load volatile i16, ptr %at
  ret i16 %half
}
