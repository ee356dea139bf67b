declare void @effect()

; Each access gets an offset of its own, and the original goes.
define void @shared(ptr %p, i1 %again) {
  %field = getelementptr inbounds i8, ptr %p, i64 8
  call void @effect()
  %old = load i32, ptr %field
  br i1 %again, label %store, label %done
store:
  store i32 %old, ptr %field
  br label %done
done:
  ret void
}

; An offset that is already in place stays, and so does a variable one.
define i32 @in_place(ptr %p, i64 %i) {
  %item = getelementptr i32, ptr %p, i64 %i
  %field = getelementptr i8, ptr %p, i64 8
  store i32 0, ptr %field
  %v = load i32, ptr %item
  ret i32 %v
}

@local = thread_local global [2 x i32] zeroinitializer

; The call may suspend a coroutine, and the address is that of the thread before it.
define void @thread_local() {
  %field = getelementptr i8, ptr @local, i64 4
  call void @effect()
  store i32 0, ptr %field
  ret void
}
