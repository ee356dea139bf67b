; These two loop by tail calls, which another convention could turn into a recursion.
target triple = "x86_64-unknown-linux-gnu"

define internal void @ping(ptr %state, i32 %n) minsize nounwind {
  %next = load ptr, ptr %state
  tail call void @pong(ptr %next, i32 %n)
  br label %done
done:
  ret void
}

define internal void @pong(ptr %state, i32 %n) minsize nounwind {
  tail call void @ping(ptr %state, i32 %n)
  ret void
}

define void @user(ptr %state) minsize nounwind {
  call void @ping(ptr %state, i32 0)
  call void @ping(ptr %state, i32 1)
  call void @ping(ptr %state, i32 2)
  call void @ping(ptr %state, i32 3)
  call void @ping(ptr %state, i32 4)
  call void @ping(ptr %state, i32 5)
  call void @ping(ptr %state, i32 6)
  ret void
}

!llvm.ident = !{!0}
!0 = !{!"clang version 22.1.8"}
