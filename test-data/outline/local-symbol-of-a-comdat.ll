; Code that uses a local member of a comdat stays in that comdat.
; passes: outline<no-cost>
target triple = "x86_64-unknown-linux-gnu"
$f = comdat any
@cnt = internal global i32 0, comdat($f)
define weak_odr void @f(i32 %a) comdat {
entry:
 %x = load volatile i32, ptr @cnt
 %y = add i32 %x, %a
 store volatile i32 %y, ptr @cnt
 br label %work
work:
 %x2 = load volatile i32, ptr @cnt
 %y2 = add i32 %x2, %a
 store volatile i32 %y2, ptr @cnt
 ret void
}
