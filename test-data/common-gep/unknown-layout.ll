; passes: common-gep
; With no data layout for this target, only equal types give equal offsets.
target triple = "hexagon"

%Pair = type { i32, i32 }

declare void @use(...)

define void @by_type(ptr %p, i32 %i) {
  %x = getelementptr inbounds %Pair, ptr %p, i32 %i, i32 0
  %y = getelementptr inbounds %Pair, ptr %p, i32 %i, i32 1
  %other = getelementptr inbounds i64, ptr %p, i32 %i
  call void (...) @use(ptr %x, ptr %y, ptr %other)
  ret void
}
