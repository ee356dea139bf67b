; The local function goes, and the exported one becomes a stub.
target triple = "x86_64-unknown-linux-gnu"
declare hidden void @first(i32, i32)
declare hidden void @second(i32, i32)

define internal i32 @local(i32 %x) minsize nounwind {
  call void @first(i32 %x, i32 100)
  call void @first(i32 %x, i32 101)
  call void @first(i32 %x, i32 102)
  call void @first(i32 %x, i32 103)
  call void @first(i32 %x, i32 104)
  call void @first(i32 %x, i32 105)
  %r = mul i32 %x, 5
  ret i32 %r
}

define dso_local i32 @exported(i32 %x) minsize nounwind {
  call void @second(i32 %x, i32 100)
  call void @second(i32 %x, i32 101)
  call void @second(i32 %x, i32 102)
  call void @second(i32 %x, i32 103)
  call void @second(i32 %x, i32 104)
  call void @second(i32 %x, i32 105)
  %r = mul i32 %x, 7
  ret i32 %r
}

define i32 @caller() {
  %r = call i32 @local(i32 1)
  ret i32 %r
}
