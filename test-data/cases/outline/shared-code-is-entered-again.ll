; Code that @outer and @inner share runs twice at once, so its callers cannot all be norecurse.
; A later optimizer (opt -passes='lto<O2>') would infer that for it, and make @last a local.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@last = internal global i32 0
@result = global i32 0

define void @outer(i32 %n) noinline norecurse {
  store i32 %n, ptr @last
  call void @middle()
  %seen = load i32, ptr @last
  store volatile i32 %seen, ptr @result
  ret void
}

define void @middle() noinline norecurse {
  %n = load volatile i32, ptr @result
  call void @inner(i32 %n)
  ret void
}

define internal void @inner(i32 %n) noinline norecurse {
  store i32 %n, ptr @last
  call void @leaf()
  %seen = load i32, ptr @last
  store volatile i32 %seen, ptr @result
  ret void
}

define void @leaf() noinline norecurse {
  fence seq_cst
  ret void
}

define i32 @main() {
  call void @outer(i32 1)
  %rc = load volatile i32, ptr @result
  ret i32 %rc
}
