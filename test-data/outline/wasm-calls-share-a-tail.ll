; The two sides differ in constants that `tidy` makes no phis for. Once they are calls, they differ
; only in arguments, and one call serves both. The wasm back end would keep the two.
; passes: outline<no-padding;tidy>
target triple = "wasm32-unknown-wasi"

define void @first(ptr %p, i32 %x, i32 %y, i1 %c) minsize optsize nounwind {
  br i1 %c, label %left, label %right
left:
  %left.field = getelementptr inbounds nuw i8, ptr %p, i32 4
  %left.old = load i32, ptr %left.field
  %left.scaled = mul i32 %left.old, %x
  %left.mixed = xor i32 %left.scaled, %y
  %left.sum = add i32 %left.mixed, %left.old
  %left.new = shl i32 %left.sum, 1
  store i32 %left.new, ptr %left.field
  br label %done
right:
  %right.field = getelementptr inbounds nuw i8, ptr %p, i32 8
  %right.old = load i32, ptr %right.field
  %right.scaled = mul i32 %right.old, %x
  %right.mixed = xor i32 %right.scaled, %y
  %right.sum = add i32 %right.mixed, %right.old
  %right.new = shl i32 %right.sum, 2
  store i32 %right.new, ptr %right.field
  br label %done
done:
  ret void
}

define void @second(ptr %p, i32 %x, i32 %y, i1 %c) minsize optsize nounwind {
  br i1 %c, label %left, label %right
left:
  %left.field = getelementptr inbounds nuw i8, ptr %p, i32 12
  %left.old = load i32, ptr %left.field
  %left.scaled = mul i32 %left.old, %x
  %left.mixed = xor i32 %left.scaled, %y
  %left.sum = add i32 %left.mixed, %left.old
  %left.new = shl i32 %left.sum, 3
  store i32 %left.new, ptr %left.field
  br label %done
right:
  %right.field = getelementptr inbounds nuw i8, ptr %p, i32 16
  %right.old = load i32, ptr %right.field
  %right.scaled = mul i32 %right.old, %x
  %right.mixed = xor i32 %right.scaled, %y
  %right.sum = add i32 %right.mixed, %right.old
  %right.new = shl i32 %right.sum, 4
  store i32 %right.new, ptr %right.field
  br label %done
done:
  ret void
}
