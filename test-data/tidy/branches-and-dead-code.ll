declare void @effect(i32)

define i32 @known_branch(i32 %x) {
entry:
  %unused = mul i32 %x, %x
  br i1 true, label %yes, label %no
yes:
  br label %join
no:
  call void @effect(i32 0)
  br label %join
join:
  %r = phi i32 [ %x, %yes ], [ 0, %no ]
  ret i32 %r
}

; A volatile load and a loop that may never end both stay.
define void @kept(ptr %p) {
entry:
  %v = load volatile i32, ptr %p
  br label %spin
spin:
  br label %spin
}
