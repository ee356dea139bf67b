declare ptr @llvm.structured.alloca.p0()

define i32 @scalar(i32 %a) {
  %x = call elementtype(i32) ptr @llvm.structured.alloca.p0()
  call void @llvm.lifetime.start.p0(ptr %x)
  store i32 %a, ptr %x
  %v = load i32, ptr %x
  ret i32 %v
}
