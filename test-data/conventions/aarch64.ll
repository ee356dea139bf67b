; AArch64 has the kept pointer alone.
target triple = "aarch64-unknown-linux-gnu"

define internal void @often(ptr %state, i32 %n) minsize nounwind {
  store i32 %n, ptr %state
  ret void
}

define void @user(ptr %state) minsize nounwind {
  call void @often(ptr %state, i32 0)
  call void @often(ptr %state, i32 1)
  call void @often(ptr %state, i32 2)
  ret void
}

!llvm.ident = !{!0}
!0 = !{!"clang version 22.1.8"}
