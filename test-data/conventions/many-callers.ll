; passes: conventions
; passes: conventions<no-preserve>
; passes: conventions<no-pointer>
; A function with many calls gets both conventions, and one with a single call gets neither.
target triple = "x86_64-unknown-linux-gnu"

define internal void @often(ptr %state, i32 %n) minsize nounwind {
  store i32 %n, ptr %state
  ret void
}

define internal void @once(ptr %state, i32 %n) minsize nounwind {
  store i32 %n, ptr %state
  ret void
}

define void @user(ptr %state) minsize nounwind {
  call void @often(ptr %state, i32 0)
  call void @often(ptr %state, i32 1)
  call void @often(ptr %state, i32 2)
  call void @once(ptr %state, i32 0)
  ret void
}

!llvm.ident = !{!0}
!0 = !{!"clang version 22.1.8"}
