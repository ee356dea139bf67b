; Once @quiet serves @loud too, later passes must not trust what @quiet promised alone.
; passes: merge-functions<no-cost>,tidy
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@flag = global i32 1

define internal void @quiet(i1 %c) noinline nounwind willreturn memory(none) {
  br i1 %c, label %write, label %done
write:
  store i32 0, ptr @flag
  br label %done
done:
  ret void
}

define internal void @loud(i1 %c) noinline {
  br i1 %c, label %write, label %done
write:
  store i32 0, ptr @flag
  br label %done
done:
  ret void
}

define i32 @main() {
  call void @quiet(i1 false)
  call void @loud(i1 true)
  %rc = load i32, ptr @flag
  ret i32 %rc
}
