; Three exits, a repeated switch edge, a slot that moves along, and what is inherited.
; extract: classify:test;odd
define i32 @classify(i32 %x) nounwind uwtable willreturn memory(none) sspstrong "target-cpu"="znver3" section ".fast" {
entry:
  %slot = alloca i32
  br label %test
test:
  store i32 %x, ptr %slot
  %v = load i32, ptr %slot
  switch i32 %v, label %odd [ i32 0, label %small
                              i32 2, label %small
                              i32 4, label %large ]
odd:
  %tripled = mul i32 %v, 3
  %fits = icmp ult i32 %tripled, 100
  br i1 %fits, label %small, label %other
small:
  %r = phi i32 [ 1, %test ], [ 1, %test ], [ %tripled, %odd ]
  ret i32 %r
large:
  ret i32 %v
other:
  ret i32 -1
}
