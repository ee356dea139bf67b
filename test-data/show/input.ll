; The input of every golden in this folder.

%point = type { i32, i32 }

declare void @use(ptr)

; Nested loops, of which the inner has no preheader, and a block that nothing reaches.
define void @nest(i1 %c, i32 %k) {
entry:
  br label %outer
outer:
  br i1 %c, label %inner, label %done
inner:
  switch i32 %k, label %latch [ i32 0, label %inner
                                i32 1, label %latch
                                i32 2, label %trap ]
latch:
  br label %outer
trap:
  unreachable
dead:
  br label %done
done:
  ret void
}

; Equal addresses, spelled in different ways.
define void @addresses(ptr %a, i64 %i, i1 %c) {
  %x = getelementptr %point, ptr %a, i64 %i, i32 0
  %y = getelementptr %point, ptr %a, i64 %i, i32 1
  br i1 %c, label %1, label %4
1:
  %2 = getelementptr i64, ptr %a, i64 %i
  %3 = getelementptr i8, ptr %2, i64 4
  call void @use(ptr %3)
  br label %4
4:
  %before = getelementptr i32, ptr %a, i64 -1
  %lanes = getelementptr <vscale x 4 x i32>, ptr %a, i64 %i
  ret void
}

; Names that mean something to Graphviz, JSON or a terminal.
define void @"odd \22]; \5CN &lt; \1B[1m\0A"() {
"<b>\22 -> x\5C":
  br label %"{a|b} &amp;"
"{a|b} &amp;":
  br label %"{a|b} &amp;"
}
