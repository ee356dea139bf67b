declare void @use(i32)
declare i32 @get()
declare i32 @setjmp(ptr) returns_twice
declare i32 @__gxx_personality_v0(...)
declare i32 @__CxxFrameHandler3(...)

define i32 @one_block(i32 %a) {
  %x = alloca i32
  %before = load i32, ptr %x
  call void @use(i32 %before)
  store i32 %a, ptr %x
  %after = load atomic i32, ptr %x seq_cst, align 4
  ret i32 %after
}

; The join after the last load needs no phi.
define void @pruned(i1 %c) {
entry:
  %x = alloca i32
  br i1 %c, label %a, label %b
a:
  store i32 1, ptr %x
  br label %join
b:
  store i32 2, ptr %x
  br label %join
join:
  %v = load i32, ptr %x
  call void @use(i32 %v)
  br i1 %c, label %again, label %done
again:
  store i32 3, ptr %x
  br label %done
done:
  ret void
}

; The load sees the previous round's store, although it comes first in their one block.
define void @carried(i1 %c) {
entry:
  %x = alloca i32
  br label %loop
loop:
  %v = load i32, ptr %x
  call void @use(i32 %v)
  %next = call i32 @get()
  store i32 %next, ptr %x
  br i1 %c, label %loop, label %done
done:
  ret void
}

define i32 @swapped_in_irreducible_loop(i1 %c) {
entry:
  %x = alloca i32
  %y = alloca i32
  store i32 1, ptr %x
  store i32 2, ptr %y
  br i1 %c, label %a, label %b
a:
  %old.x = load i32, ptr %x
  %old.y = load i32, ptr %y
  store i32 %old.y, ptr %x
  store i32 %old.x, ptr %y
  br label %b
b:
  br i1 %c, label %a, label %done
done:
  %v = load i32, ptr %x
  ret i32 %v
}

define i32 @repeated_and_unreachable_edges(i32 %k) {
entry:
  %x = alloca i32
  store i32 1, ptr %x
  switch i32 %k, label %other [ i32 0, label %join
                                i32 1, label %join ]
other:
  store i32 2, ptr %x
  br label %join
dead:
  %lost = load i32, ptr %x
  store i32 %lost, ptr %x
  call void @use(i32 %lost)
  br label %join
join:
  %v = load i32, ptr %x
  ret i32 %v
}

define i32 @trivial_phis(i1 %c, i32 %a) {
entry:
  %x = alloca i32
  store i32 %a, ptr %x
  br label %outer
outer:
  br label %inner
inner:
  %v = load i32, ptr %x
  store i32 %v, ptr %x
  br i1 %c, label %inner, label %latch
latch:
  br i1 %c, label %outer, label %done
done:
  ret i32 %v
}

; %a may be poison, and so cannot stand for undef. 7 can.
define void @merged_with_undef(i1 %c, i32 %a) {
entry:
  %x = alloca i32
  %y = alloca i32
  br i1 %c, label %set, label %join
set:
  store i32 %a, ptr %x
  store i32 7, ptr %y
  br label %join
join:
  %v = load i32, ptr %x
  %w = load i32, ptr %y
  call void @use(i32 %v)
  call void @use(i32 %w)
  ret void
}

; No value lasts from one round to the next.
define void @fresh_each_round(i1 %c, i32 %a) {
entry:
  %x = alloca i32
  br label %loop
loop:
  %y = alloca i32
  call void @llvm.lifetime.start.p0(ptr %x)
  %v = load i32, ptr %x
  %w = load i32, ptr %y
  call void @use(i32 %v)
  call void @use(i32 %w)
  store i32 %a, ptr %x
  store i32 %a, ptr %y
  call void @llvm.lifetime.end.p0(ptr %x)
  br i1 %c, label %loop, label %done
done:
  ret void
}

define i32 @invoked() personality ptr @__gxx_personality_v0 {
entry:
  %x = alloca i32
  store i32 0, ptr %x
  %got = invoke i32 @get() to label %ok unwind label %pad
ok:
  store i32 %got, ptr %x
  invoke void @use(i32 0) to label %done unwind label %pad
pad:
  %caught = landingpad { ptr, i32 } cleanup
  br label %done
done:
  %v = load i32, ptr %x
  ret i32 %v
}

define i32 @funclets() personality ptr @__CxxFrameHandler3 {
entry:
  %x = alloca i32
  store i32 1, ptr %x
  invoke void @use(i32 0) to label %next unwind label %dispatch
next:
  store i32 2, ptr %x
  invoke void @use(i32 0) to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  catchret from %pad to label %done
done:
  %v = load i32, ptr %x
  ret i32 %v
}

; Only a volatile local keeps its value over a longjmp.
define i32 @returns_twice(ptr %buffer) {
  %x = alloca i32
  store i32 1, ptr %x
  %again = call i32 @setjmp(ptr %buffer)
  %v = load i32, ptr %x
  store i32 2, ptr %x
  ret i32 %v
}
