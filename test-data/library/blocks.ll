
define i32 @f(i1 %c) {
entry:
  br label %left

left:
  %x = add i32 1, 2
  br label %tail

tail:
  br label %end

end:
  %r = phi i32 [ %x, %tail ]
  %frozen = freeze i32 %r
  ret i32 %r
}
