; A store that leaves the end of a slot alone does not start it afresh.
; extract: main:work
define i32 @main() {
entry:
 %s = alloca <3 x i32>
 br label %work
work:
 %i = phi i32 [0, %entry], [%n, %latch]
 store <3 x i32> zeroinitializer, ptr %s
 %last = getelementptr i8, ptr %s, i64 12
 %old = load volatile i32, ptr %last
 store volatile i32 42, ptr %last
 br label %latch
latch:
 call void @clobber()
 %n = add i32 %i, 1
 %c = icmp eq i32 %n, 2
 br i1 %c, label %done, label %work
done:
 ret i32 %old
}
define void @clobber() {
 %b = alloca [64 x i8]
 call void @llvm.memset.p0.i64(ptr %b, i8 0, i64 64, i1 true)
 ret void
}
