; The first bytes are the most significant.
target datalayout = "E-i64:64-n32:64"

define i32 @replace_first_byte(i32 %all, i8 %first) {
  %s = alloca i32
  store i32 %all, ptr %s
  store i8 %first, ptr %s
  %v = load i32, ptr %s
  ret i32 %v
}
