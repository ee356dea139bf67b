; The phi comes first in the text, but is entered only from inside, also from a block that never runs.
; passes: outline<no-cost>
define void @twice(i1 %stop) {
entry:
  br label %a.test
a.body:
  %a = phi i8 [ 3, %a.test ], [ 4, %a.never ]
  br i1 %stop, label %between, label %a.test
a.never:
  br label %a.body
a.test:
  br i1 %stop, label %between, label %a.body
between:
  %which = phi i8 [ 5, %a.test ], [ 6, %a.body ]
  br label %b.test
b.body:
  %b = phi i8 [ 3, %b.test ], [ 4, %b.never ]
  br i1 %stop, label %done, label %b.test
b.never:
  br label %b.body
b.test:
  br i1 %stop, label %done, label %b.body
done:
  unreachable
}
