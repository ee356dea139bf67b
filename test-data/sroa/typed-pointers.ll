; Typed pointers, and lifetime markers with a size.
target datalayout = "e-i64:64-n8:16:32:64"

%Record = type { i32*, [20 x i32] }

define void @set_pointer(i8* %to, i8* %from, i32* %p) {
  %s = alloca %Record, align 8
  %bytes = bitcast %Record* %s to i8*
  call void @llvm.lifetime.start.p0i8(i64 88, i8* %bytes)
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* align 8 %bytes, i8* align 8 %from, i64 88, i1 false)
  %field = getelementptr %Record, %Record* %s, i64 0, i32 0
  store i32* %p, i32** %field
  call void @llvm.memcpy.p0i8.p0i8.i64(i8* align 8 %to, i8* align 8 %bytes, i64 88, i1 false)
  call void @llvm.lifetime.end.p0i8(i64 88, i8* %bytes)
  ret void
}

declare void @llvm.memcpy.p0i8.p0i8.i64(i8*, i8*, i64, i1)
declare void @llvm.lifetime.start.p0i8(i64, i8*)
declare void @llvm.lifetime.end.p0i8(i64, i8*)
