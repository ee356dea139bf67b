
@first = global i32 0
@0 = global i32 1
@limit = global i32 9

define i32 @hook(i32 %0) {
  store i32 %0, ptr @calls, align 4
  ret i32 %0
}

define i32 @new(i32 %x) {
  ret i32 0
}

define i32 @main() {
  call void @start()
  %a = call i32 @new(i32 1)
  %b = call i32 @hook(i32 %a)
  ret i32 %b
}

@calls = internal dso_local global i32 0, align 4

define internal dso_local void @start() cold {
  ret void
}

@table = private dso_local unnamed_addr constant [2 x ptr] [ptr @hook, ptr @start], section ".hooks", align 8
