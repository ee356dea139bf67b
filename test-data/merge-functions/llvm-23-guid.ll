; Each symbol keeps its own !guid, and the new function has none.
; passes: tidy,merge-functions<no-cost>
target triple = "x86_64-unknown-linux-gnu"

define b8 @first(ptr %p) prefalign(16) !guid !0 {
  %unused = load b32, ptr %p
  store i32 1, ptr %p
  %byte = load b8, ptr %p
  ret b8 %byte
}

define b8 @second(ptr %p) prefalign(32) !guid !1 {
  store i32 2, ptr %p
  %byte = load b8, ptr %p
  ret b8 %byte
}

!0 = !{i64 1}
!1 = !{i64 2}
