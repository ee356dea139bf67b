target triple = "x86_64-unknown-linux-gnu"
declare void @fail(i32, ptr, ptr, ptr)
declare void @trap() nomerge

; The shared block keeps only the flag that both had.
define i32 @twins(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %b
a:
  %y = mul i32 %x, %x
  %p = add nuw nsw i32 %y, 1
  br label %join
b:
  %z = mul i32 %x, %x
  %q = add nsw i32 %z, 1
  br label %join
join:
  %r = phi i32 [ %p, %a ], [ %q, %b ]
  ret i32 %r
}

define void @tails(i1 %c, ptr %p) {
entry:
  br i1 %c, label %a, label %b
a:
  call void @fail(i32 1, ptr %p, ptr @twins, ptr @tails)
  unreachable
b:
  call void @fail(i32 2, ptr %p, ptr @twins, ptr @tails)
  unreachable
}

define void @told_apart(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  call void @trap()
  unreachable
b:
  call void @trap()
  unreachable
}
