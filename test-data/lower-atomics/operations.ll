; Each atomic instruction becomes plain ones that compute the same. `volatile` and alignment stay.
define i32 @accesses(ptr %p) {
  %value = load atomic volatile i32, ptr %p acquire, align 8
  fence seq_cst
  store atomic i32 0, ptr %p syncscope("singlethread") release, align 4
  ret i32 %value
}

define { ptr, i1 } @compare_and_exchange(ptr %p, ptr %expected, ptr %new) noinline optnone {
  %result = cmpxchg weak volatile ptr %p, ptr %expected, ptr %new seq_cst monotonic, align 8
  ret { ptr, i1 } %result
}

define i8 @integers(ptr %p, i8 %n) {
  %a = atomicrmw xchg ptr %p, i8 %n monotonic
  %b = atomicrmw nand ptr %p, i8 %a monotonic
  %c = atomicrmw min ptr %p, i8 %b monotonic
  %d = atomicrmw umax ptr %p, i8 %c monotonic
  ret i8 %d
}

define i8 @counters(ptr %p, i8 %n) {
  %a = atomicrmw uinc_wrap ptr %p, i8 %n monotonic
  %b = atomicrmw udec_wrap ptr %p, i8 %a monotonic
  %c = atomicrmw usub_cond ptr %p, i8 %b monotonic
  %d = atomicrmw usub_sat ptr %p, i8 %c monotonic
  ret i8 %d
}

define <2 x half> @floats(ptr %p, double %x, <2 x half> %pair) {
  %a = atomicrmw fsub ptr %p, double %x monotonic
  %b = atomicrmw fmax ptr %p, double %a monotonic
  %c = atomicrmw fminimum ptr %p, <2 x half> %pair monotonic
  ret <2 x half> %c
}
