; %b and %c are freed in the same round, and %b holds the address of %c.
define i32 @freed_together() {
  %a = alloca ptr
  %d = alloca ptr
  %b = alloca ptr
  %c = alloca i32
  store ptr %b, ptr %a
  store ptr %c, ptr %d
  store ptr %c, ptr %b
  store i32 1, ptr %c
  %p = load ptr, ptr %b
  store i32 0, ptr %p
  %v = load i32, ptr %c
  ret i32 %v
}
