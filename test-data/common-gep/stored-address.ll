; passes: common-gep
target datalayout = "e-i64:64"

declare void @use(...)

define void @the_value_builds_on_the_address(ptr %p, i64 %i, i1 %c) {
entry:
  %x = getelementptr i8, ptr %p, i64 8
  %v = getelementptr i32, ptr %x, i64 %i
  br i1 %c, label %then, label %done
then:
  %s = getelementptr i8, ptr %p, i64 8
  store ptr %v, ptr %s
  call void (...) @use(ptr %s)
  br label %done
done:
  ret void
}
