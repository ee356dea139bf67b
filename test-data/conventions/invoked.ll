; An unwinder does not restore the registers that only preserve_mostcc keeps.
target triple = "x86_64-unknown-linux-gnu"

declare i32 @__gxx_personality_v0(...)

define internal void @throws(ptr %state, i32 %n) minsize {
  store i32 %n, ptr %state
  ret void
}

define void @user(ptr %state) minsize personality ptr @__gxx_personality_v0 {
  call void @throws(ptr %state, i32 0)
  call void @throws(ptr %state, i32 1)
  call void @throws(ptr %state, i32 2)
  call void @throws(ptr %state, i32 3)
  call void @throws(ptr %state, i32 4)
  call void @throws(ptr %state, i32 5)
  invoke void @throws(ptr %state, i32 9) to label %done unwind label %cleanup
done:
  ret void
cleanup:
  %thrown = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %thrown
}

!llvm.ident = !{!0}
!0 = !{!"clang version 22.1.8"}
