; passes: common-gep
target datalayout = "e-i64:64"

define i8* @one_cast_serves_both_edges(i32* %p, i32 %c) {
entry:
  %b = bitcast i32* %p to i8*
  %x = getelementptr i8, i8* %b, i64 8
  %v = getelementptr i8, i8* %x, i64 -8
  switch i32 %c, label %done [i32 1, label %done]
done:
  %r = phi i8* [%v, %entry], [%v, %entry]
  ret i8* %r
}
