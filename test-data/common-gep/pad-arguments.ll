; passes: common-gep
target datalayout = "e-i64:64"

declare void @use(...)
declare i32 @__CxxFrameHandler3(...)

define void @a_catchpad_stays_first(ptr %p, i64 %i) personality ptr @__CxxFrameHandler3 {
entry:
  %a = getelementptr i32, ptr %p, i64 %i
  invoke void (...) @use() to label %done unwind label %cs
cs:
  %s = catchswitch within none [label %h] unwind to caller
h:
  %c = catchpad within %s [ptr null, i32 0, ptr %a]
  catchret from %c to label %done
done:
  ret void
}

define void @a_cleanuppad_stays_first(ptr %p, i64 %i) personality ptr @__CxxFrameHandler3 {
entry:
  %a = getelementptr i32, ptr %p, i64 %i
  invoke void (...) @use() to label %done unwind label %h
h:
  %c = cleanuppad within none [ptr %a]
  cleanupret from %c unwind to caller
done:
  ret void
}
