; Only @grouped uses @own, which goes with its comdat, so the shared code may not name it.
; passes: outline<no-cost>
$grouped = comdat any

@own = internal global i32 0, comdat($grouped)

declare void @use(ptr)
declare void @effect(i32)

define linkonce_odr void @grouped(i32 %x) comdat {
entry:
  %y = mul i32 %x, 3
  %c = icmp eq i32 %y, 9
  br i1 %c, label %more, label %join
more:
  call void @effect(i32 %y)
  br label %join
join:
  %p = phi ptr [ @own, %entry ], [ null, %more ]
  call void @use(ptr %p)
  ret void
}

define void @plain(i32 %x) {
entry:
  %y = mul i32 %x, 3
  %c = icmp eq i32 %y, 9
  br i1 %c, label %more, label %join
more:
  call void @effect(i32 %y)
  br label %join
join:
  ret void
}
