; None of these functions may change.
target triple = "x86_64-unknown-linux-gnu"

@table = global ptr @address_taken

define void @exported(ptr %state, i32 %n) minsize nounwind {
  store i32 %n, ptr %state
  ret void
}

define internal void @address_taken(ptr %state, i32 %n) minsize nounwind {
  store i32 %n, ptr %state
  ret void
}

define internal void @for_speed(ptr %state, i32 %n) nounwind {
  store i32 %n, ptr %state
  ret void
}

define internal void @is_hot(ptr %state, i32 %n) hot minsize nounwind {
  store i32 %n, ptr %state
  ret void
}

define internal void @has_hot_caller(ptr %state, i32 %n) minsize nounwind {
  store i32 %n, ptr %state
  ret void
}

define internal void @splits_stack(ptr %state, i32 %n) minsize nounwind "split-stack" {
  store i32 %n, ptr %state
  ret void
}

define void @user(ptr %state) minsize nounwind {
  call void @exported(ptr %state, i32 0)
  call void @exported(ptr %state, i32 1)
  call void @exported(ptr %state, i32 2)
  call void @address_taken(ptr %state, i32 0)
  call void @address_taken(ptr %state, i32 1)
  call void @address_taken(ptr %state, i32 2)
  call void @for_speed(ptr %state, i32 0)
  call void @for_speed(ptr %state, i32 1)
  call void @for_speed(ptr %state, i32 2)
  call void @is_hot(ptr %state, i32 0)
  call void @is_hot(ptr %state, i32 1)
  call void @is_hot(ptr %state, i32 2)
  call void @splits_stack(ptr %state, i32 0)
  call void @splits_stack(ptr %state, i32 1)
  call void @splits_stack(ptr %state, i32 2)
  ret void
}

define void @hot_user(ptr %state) hot minsize nounwind {
  call void @has_hot_caller(ptr %state, i32 0)
  call void @has_hot_caller(ptr %state, i32 1)
  call void @has_hot_caller(ptr %state, i32 2)
  ret void
}

!llvm.ident = !{!0}
!0 = !{!"clang version 22.1.8"}
