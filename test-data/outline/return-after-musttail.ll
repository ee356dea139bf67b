; The cast and the return after a musttail call stay with it.
; passes: outline<no-cost>
define i32* @f(i32 %a) {
 %y = musttail call i8* @h(i32 %a)
 %c = bitcast i8* %y to i32*
 ret i32* %c
}
define i32* @g(i32 %a) {
 %y = musttail call i8* @h(i32 %a)
 %c = bitcast i8* %y to i32*
 ret i32* %c
}
declare i8* @h(i32)
