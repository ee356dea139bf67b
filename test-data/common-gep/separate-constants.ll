; passes: common-gep
; passes: common-gep<no-separate-constants>
%Inner = type { i32, i32 }
%Outer = type { i32, %Inner }

declare void @use(...)

define void @beside_each_access(ptr %p, i1 %c) {
entry:
  %field = getelementptr inbounds %Inner, ptr %p, i64 0, i32 1
  %old = load i32, ptr %field
  br i1 %c, label %update, label %done
update:
  %new = add i32 %old, 1
  store i32 %new, ptr %field
  br label %done
done:
  ret void
}

define i32 @a_run_of_several_geps(ptr %p, i64 %i) {
  %inner = getelementptr inbounds %Outer, ptr %p, i64 %i, i32 1
  %field = getelementptr inbounds %Inner, ptr %inner, i64 0, i32 1
  %value = load i32, ptr %field
  ret i32 %value
}

define void @a_stored_value_is_no_address(ptr %p, ptr %slot) {
  %field = getelementptr inbounds %Inner, ptr %p, i64 0, i32 1
  call void (...) @use()
  store ptr %field, ptr %slot
  ret void
}

define i32 @beside_already(ptr %p) {
  %first = getelementptr inbounds %Inner, ptr %p, i64 0, i32 1
  store i32 0, ptr %first
  %second = getelementptr inbounds %Inner, ptr %p, i64 0, i32 1
  %value = load i32, ptr %second
  call void (...) @use(ptr %second)
  ret i32 %value
}

define void @nothing_comes_between(ptr %p, ptr %q, i1 %c) {
entry:
  %value = getelementptr inbounds %Inner, ptr %q, i64 0, i32 1
  br i1 %c, label %then, label %done
then:
  %field = getelementptr inbounds %Inner, ptr %p, i64 0, i32 1
  store ptr %value, ptr %field
  br label %done
done:
  ret void
}
