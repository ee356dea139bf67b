; A cast whose only outside user is a lifetime marker is not an output: the marker gets its own.
; extract: f:work
declare void @llvm.lifetime.start.p0i8(i64, i8*)
declare void @llvm.lifetime.end.p0i8(i64, i8*)
declare void @use(i32*)

define void @f() {
entry:
  %slot = alloca i32
  br label %work
work:
  %bytes = bitcast i32* %slot to i8*
  call void @llvm.lifetime.start.p0i8(i64 4, i8* %bytes)
  call void @use(i32* %slot)
  br label %done
done:
  call void @use(i32* %slot)
  call void @llvm.lifetime.end.p0i8(i64 4, i8* %bytes)
  ret void
}
