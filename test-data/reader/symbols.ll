; Symbols, their attributes, and what else stands at the top level.
source_filename = "dir\5Cfile.c"
module asm "nop"
module asm "\09nop"

$group = comdat any
$"own name" = comdat largest

@"own name" = linkonce_odr hidden thread_local(initialexec) unnamed_addr addrspace(1) constant i8 1, section ".data.x", comdat, align 2, !kind !0
@imported = external dllimport global i32, no_sanitize_address, code_model "large" #1
@weak = extern_weak thread_local global i32
@filled = weak protected local_unnamed_addr externally_initialized global i32 0, partition "part", comdat($group)
@alias = internal alias i8, getelementptr (i8, ptr @filled, i64 1)
@chosen = dso_local ifunc void (), ptr @resolver

define private ptr @resolver() unnamed_addr #0 #1 section ".text.x" comdat($group) align 32 gc "shadow-stack" prefix i32 1 prologue i8 144 !kind !0 {
  ret ptr @allocate
}

declare !kind !0 noalias noundef align 16 dereferenceable_or_null(8) ptr @allocate(i64 range(i64 1, -1), i64 allocalign) allockind("alloc,zeroed") allocsize(0) memory(argmem: read, inaccessiblemem : readwrite)
declare x86_vectorcallcc nofpclass(nan ninf) float @classes(ptr captures(address, ret: address, provenance) initializes((0, 4), (8, 12)), ptr captures(none) "key"="value") uwtable(sync) vscale_range(1,16)
declare riscv_vls_cc(256) void @vectors() memory(read, argmem: none)

define void @ordered(i32 %x) {
  %a = add i32 %x, 1
  %b = add i32 %x, 2
  store i32 %a, ptr @weak
  store i32 %b, ptr @weak
  ret void
  uselistorder i32 %x, { 1, 0 }
}

uselistorder ptr @weak, { 1, 0 }

attributes #0 = { nounwind alignstack=16 uwtable "frame-pointer"="all" }
attributes #1 = { "bare" }

!\31st = !{!0, !40}
!0 = !{null, !"text", ptr @resolver, !{i1 true}}
!40 = distinct !{!40}
