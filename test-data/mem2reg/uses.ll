declare void @escape(ptr)

define i32 @address_held_in_promoted(i32 %a) {
  %x = alloca i32
  %p = alloca ptr
  %pp = alloca ptr
  store ptr %x, ptr %p
  store ptr %p, ptr %pp
  %p.again = load ptr, ptr %pp
  %x.again = load ptr, ptr %p.again
  store i32 %a, ptr %x.again
  %v = load i32, ptr %x
  ret i32 %v
}

define ptr @droppable_uses(ptr %other) {
  %x = alloca ptr
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %other), "align"(ptr %x, i64 8) ]
  store ptr %other, ptr %x
  %same = getelementptr i8, ptr %x, i64 0
  %v = load ptr, ptr %same
  call void (...) @llvm.fake.use(ptr %x)
  ret ptr %v
}

define i32 @refused() {
  %passed = alloca i32
  %itself = alloca ptr
  %volatile = alloca i32
  %narrow = alloca i64
  %array = alloca [2 x i32]
  %arguments = alloca inalloca i32
  %error = alloca swifterror ptr
  call void @escape(ptr %passed)
  store ptr %itself, ptr %itself
  store volatile i32 0, ptr %volatile
  %second = getelementptr i32, ptr %array, i64 1
  store i32 0, ptr %second
  store i32 0, ptr %arguments
  store ptr null, ptr %error
  %v = load i32, ptr %narrow
  ret i32 %v
}
