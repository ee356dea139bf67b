; `tail` promises that the callee leaves the caller's locals alone. Shared code may keep it only if
; every copy had it.
; passes: outline<no-cost>

@cell = global i32 0

define void @bump(ptr %p) noinline {
  %old = load i32, ptr %p
  %new = add i32 %old, 1
  store i32 %new, ptr %p
  ret void
}

define i32 @on_a_global(ptr %p) noinline {
  store i32 1, ptr %p
  tail call void @bump(ptr %p)
  %v = load i32, ptr %p
  %w = mul i32 %v, %v
  ret i32 %w
}

define i32 @on_a_local() noinline {
  %p = alloca i32
  store i32 1, ptr %p
  call void @bump(ptr %p)
  %v = load i32, ptr %p
  %w = mul i32 %v, %v
  ret i32 %w
}

define i32 @main() {
  %a = call i32 @on_a_global(ptr @cell)
  %b = call i32 @on_a_local()
  %r = sub i32 %a, %b
  ret i32 %r
}
