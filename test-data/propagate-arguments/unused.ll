define internal noundef i32 @count(i32 noundef %depth, ptr %p, ptr byval(i64) %copy) {
entry:
  %again = load volatile i1, ptr %p
  br i1 %again, label %more, label %done
more:
  %deeper = add nsw i32 %depth, 1
  %inner = call noundef i32 @count(i32 noundef %deeper, ptr %p, ptr byval(i64) %p), !range !0
  br label %done
done:
  %result = phi i32 [ %depth, %entry ], [ %inner, %more ]
  ret i32 %result
}

define internal nonnull ptr @clear(ptr returned %p) {
  store i8 0, ptr %p
  ret ptr %p
}

define internal float @divide(i32 %divisor, float %x) {
  %quotient = udiv i32 1, %divisor
  ret float %x
}

define internal i32 @passed_out(i32 %x) {
  ret i32 %x
}

define i32 @main(i32 %n, ptr %p, float %x) personality ptr @personality {
  %loaded = load i32, ptr %p
  %a = call i32 @count(i32 %loaded, ptr %p, ptr byval(i64) %p)
  %b = call nnan float @divide(i32 %n, float %x)
  %c = invoke nonnull ptr @clear(ptr returned %p) to label %done unwind label %pad
pad:
  landingpad { ptr, i32 } cleanup
  br label %done
done:
  %d = call i32 @passed_out(i32 %n)
  ret i32 %d
}

declare i32 @personality(...)

!0 = !{i32 0, i32 100}
