; A tail call that its convention guarantees must stay one, or the stack overflows.
define tailcc i32 @f(i32 %n, i32 %s) {
 %z = icmp eq i32 %n, 0
 br i1 %z, label %done, label %more
done:
 %v = and i32 %s, 0
 ret i32 %v
more:
 %m = sub i32 %n, 1
 %t = xor i32 %s, %n
 %r = tail call tailcc i32 @g(i32 %m, i32 %t)
 ret i32 %r
}
define tailcc i32 @g(i32 %n, i32 %s) {
 %z = icmp sle i32 %n, 0
 br i1 %z, label %done, label %more
done:
 %v = mul i32 %s, 0
 ret i32 %v
more:
 %m = sub i32 %n, 1
 %t = xor i32 %s, %n
 %r = tail call tailcc i32 @f(i32 %m, i32 %t)
 ret i32 %r
}
define i32 @main() {
 %r = call tailcc i32 @f(i32 10000000, i32 0)
 ret i32 %r
}
