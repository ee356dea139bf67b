; `@a` hosts `@b`, and then goes into a body shared with `@c`. That one still takes `norecurse` from
; `@caller`, but not from `@leaf`.
; passes: merge-functions<no-cost>
target triple = "x86_64-unknown-linux-gnu"

declare void @hook(i32)

define internal void @a() {
  call void @hook(i32 1)
  ret void
}

define internal void @b() {
  call void @hook(i32 1)
  ret void
}

define internal void @c() {
  call void @hook(i32 2)
  ret void
}

define void @caller() norecurse {
  call void @a()
  call void @b()
  call void @c()
  ret void
}

define i32 @leaf() norecurse {
  ret i32 0
}
