; A trip through a byte type can cut a pointer short, so what comes back is another base.
target datalayout = "e-i64:64"

define void @through_bytes(ptr %p, i64 %i) {
  %low = bitcast ptr %p to b32
  %q = bitcast b32 %low to ptr
  %a = getelementptr b16, ptr %p, i64 %i
  %b = getelementptr b16, ptr %q, i64 %i
  %same_as_a = getelementptr b16, ptr %p, i64 %i
  store b16 1, ptr %a
  store b16 2, ptr %b
  store b16 3, ptr %same_as_a
  ret void
}
