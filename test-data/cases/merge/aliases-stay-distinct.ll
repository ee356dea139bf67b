; Two aliases without unnamed_addr keep distinct addresses, whatever their targets allow.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@one = alias i32 (i32), ptr @first
@two = alias i32 (i32), ptr @second
@table = global [2 x ptr] [ptr @one, ptr @two]

define internal i32 @first(i32 %x) unnamed_addr {
  %r = mul i32 %x, 3
  ret i32 %r
}

define internal i32 @second(i32 %x) unnamed_addr {
  %r = mul i32 %x, 3
  ret i32 %r
}

define i32 @main() {
  %a = load volatile ptr, ptr @table
  %b = load volatile ptr, ptr getelementptr (ptr, ptr @table, i64 1)
  %same = icmp eq ptr %a, %b
  %rc = zext i1 %same to i32
  ret i32 %rc
}
