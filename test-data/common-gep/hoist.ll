; passes: common-gep
; passes: common-gep<no-speculate>
; passes: common-gep<no-hoist>
declare void @use(...)
declare i64 @next()
declare i1 @more()

define void @each_part_as_far_as_it_can_go(ptr %p, i64 %plane) {
entry:
  br label %outer
outer:
  %row = call i64 @next()
  br label %inner
inner:
  %column = call i64 @next()
  %a = getelementptr inbounds [4 x [4 x i32]], ptr %p, i64 %plane, i64 %row, i64 %column
  call void (...) @use(ptr %a)
  %again = call i1 @more()
  br i1 %again, label %inner, label %latch
latch:
  br i1 %again, label %done, label %outer
done:
  ret void
}

define void @off_the_main_path(ptr %p, i64 %i) {
entry:
  br label %loop
loop:
  %c = call i1 @more()
  br i1 %c, label %sometimes, label %latch
sometimes:
  %a = getelementptr i32, ptr %p, i64 %i
  call void (...) @use(ptr %a)
  br label %latch
latch:
  br i1 %c, label %loop, label %done
done:
  ret void
}

define void @no_preheader(ptr %p, i64 %i, i1 %c) {
entry:
  br i1 %c, label %loop, label %done
loop:
  %a = getelementptr i32, ptr %p, i64 %i
  call void (...) @use(ptr %a)
  %again = call i1 @more()
  br i1 %again, label %loop, label %done
done:
  ret void
}

define void @not_into_an_earlier_loop(ptr %p, i64 %i) {
entry:
  br label %first
first:
  %j = call i64 @next()
  %c = call i1 @more()
  br i1 %c, label %first, label %second
second:
  %early = getelementptr i32, ptr %p, i64 %i
  %late = getelementptr i32, ptr %p, i64 %j
  call void (...) @use(ptr %early, ptr %late)
  br label %second
}
