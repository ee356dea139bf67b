; In an outlined function, which is minsize, LLVM 23 would call __aeabi_uwrite8.
; passes: outline<no-cost>
target triple = "thumbv6m-unknown-none-eabi"

define i32 @first(ptr %p, i64 %x) optsize {
  store i64 %x, ptr %p, align 1
  %y = load i64, ptr %p, align 2
  ret i32 1
}

define i32 @second(ptr %p, i64 %x) optsize {
  store i64 %x, ptr %p, align 1
  %y = load i64, ptr %p, align 2
  ret i32 2
}
