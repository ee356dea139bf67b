; passes: common-gep
declare void @use(...)
declare ptr @source()
declare i32 @personality(...)

define void @above_both_arms(ptr %p, i64 %i, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = getelementptr i32, ptr %p, i64 %i
  call void (...) @use(ptr %a)
  ret void
right:
  %b = getelementptr i32, ptr %p, i64 %i
  call void (...) @use(ptr %b)
  ret void
}

define void @sinks_only_where_it_runs_less_often(ptr %p, i64 %i, i1 %c) {
entry:
  %rare = getelementptr i8, ptr %p, i64 %i
  %always = getelementptr i16, ptr %p, i64 %i
  %repeated = getelementptr i32, ptr %p, i64 %i
  br i1 %c, label %then, label %join
then:
  call void (...) @use(ptr %rare)
  br label %loop
loop:
  call void (...) @use(ptr %repeated)
  br i1 %c, label %loop, label %join
join:
  call void (...) @use(ptr %always)
  ret void
}

define ptr @an_empty_block_stays_empty(ptr %p, i64 %i, i1 %c) {
entry:
  %a = getelementptr i32, ptr %p, i64 %i
  br i1 %c, label %empty, label %join
empty:
  br label %join
join:
  %result = phi ptr [ %a, %empty ], [ null, %entry ]
  ret ptr %result
}

define void @unreachable_code(ptr %p, i64 %i) {
entry:
  %a = getelementptr i32, ptr %p, i64 %i
  %b = getelementptr i32, ptr %p, i64 %i
  br label %join
dead:
  %itself = getelementptr i32, ptr %itself, i64 1
  %c = getelementptr i32, ptr %b, i64 1
  br label %join
join:
  %phi = phi ptr [ %b, %entry ], [ %b, %dead ]
  call void (...) @use(ptr %a, ptr %phi)
  ret void
}

define void @above_a_catchswitch(ptr %p, i64 %i) personality ptr @personality {
entry:
  invoke ptr @source() to label %done unwind label %dispatch
dispatch:
  %q = phi ptr [ %p, %entry ]
  %switch = catchswitch within none [label %first, label %second] unwind to caller
first:
  %first.pad = catchpad within %switch []
  %a = getelementptr i32, ptr %p, i64 %i
  %a.late = getelementptr i32, ptr %q, i64 %i
  call void (...) @use(ptr %a, ptr %a.late) [ "funclet"(token %first.pad) ]
  catchret from %first.pad to label %done
second:
  %second.pad = catchpad within %switch []
  %b = getelementptr i32, ptr %p, i64 %i
  %b.late = getelementptr i32, ptr %q, i64 %i
  call void (...) @use(ptr %b, ptr %b.late) [ "funclet"(token %second.pad) ]
  catchret from %second.pad to label %done
done:
  ret void
}

define void @after_a_landingpad(ptr %p, i64 %i) personality ptr @personality {
entry:
  %a = getelementptr i32, ptr %p, i64 %i
  invoke ptr @source() to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup
  call void (...) @use(ptr %a)
  resume { ptr, i32 } %caught
done:
  ret void
}

define void @after_a_callbr(i64 %i) {
entry:
  %p = callbr ptr asm "", "=r,!i"() to label %left [label %right]
left:
  %a = getelementptr i32, ptr %p, i64 %i
  call void (...) @use(ptr %a)
  ret void
right:
  %b = getelementptr i32, ptr %p, i64 %i
  call void (...) @use(ptr %b)
  ret void
}
