@never_written = internal global i32 7
@table = internal global [2 x i32] [i32 1, i32 2]
@copied = internal global [2 x i32] [i32 3, i32 4]
@restored = internal global ptr @exported
@per_thread = internal thread_local global i32 1
@never_read = internal global [4 x i32] zeroinitializer
@cleared_pointer = internal global ptr @exported
@only_compared = internal global i32 0
@changed = internal global i32 0
@exported = global i32 1

define i32 @read(i1 %which, i64 %index, ptr %to) {
  %element = getelementptr i32, ptr @table, i64 %index
  %either = select i1 %which, ptr %element, ptr @never_written
  %a = load i32, ptr %either
  %own = call ptr @llvm.threadlocal.address.p0(ptr @per_thread)
  %b = load i32, ptr %own
  %c = load i32, ptr @changed
  %d = load ptr, ptr @restored
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr @copied, i64 8, i1 false)
  ret i32 %a
}

define i1 @write(i64 %index, ptr %from) {
  store ptr @exported, ptr @restored
  store i32 1, ptr @changed
  store ptr null, ptr @cleared_pointer
  %value = load i32, ptr %from
  %element = getelementptr i32, ptr @never_read, i64 %index
  store i32 %value, ptr %element
  store i32 1, ptr getelementptr (i8, ptr @never_read, i64 4)
  call void @llvm.memcpy.p0.p0.i64(ptr @never_read, ptr %from, i64 8, i1 false)
  store i32 1, ptr @only_compared
  %same = icmp eq ptr %from, @only_compared
  ret i1 %same
}

declare ptr @llvm.threadlocal.address.p0(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
