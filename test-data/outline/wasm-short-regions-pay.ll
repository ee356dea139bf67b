; A linked call takes three bytes, and its result stays on the stack, so three loads are worth one.
; With the padding that an object has, they are not.
; passes: outline<no-padding>
; passes: outline
target triple = "wasm32-unknown-wasi"

define i32 @f0(ptr %p, i32 %x) minsize optsize nounwind {
  %a = load ptr, ptr %p
  %b = load ptr, ptr %a
  %c = load i32, ptr %b
  %d = add i32 %c, %x
  ret i32 %d
}

define i32 @f1(ptr %p, i32 %x) minsize optsize nounwind {
  %a = load ptr, ptr %p
  %b = load ptr, ptr %a
  %c = load i32, ptr %b
  %d = sub i32 %c, %x
  ret i32 %d
}

define i32 @f2(ptr %p, i32 %x) minsize optsize nounwind {
  %a = load ptr, ptr %p
  %b = load ptr, ptr %a
  %c = load i32, ptr %b
  %d = mul i32 %c, %x
  ret i32 %d
}

define i32 @f3(ptr %p, i32 %x) minsize optsize nounwind {
  %a = load ptr, ptr %p
  %b = load ptr, ptr %a
  %c = load i32, ptr %b
  %d = xor i32 %c, %x
  ret i32 %d
}

define i32 @f4(ptr %p, i32 %x) minsize optsize nounwind {
  %a = load ptr, ptr %p
  %b = load ptr, ptr %a
  %c = load i32, ptr %b
  %d = and i32 %c, %x
  ret i32 %d
}

define i32 @f5(ptr %p, i32 %x) minsize optsize nounwind {
  %a = load ptr, ptr %p
  %b = load ptr, ptr %a
  %c = load i32, ptr %b
  %d = or i32 %c, %x
  ret i32 %d
}
