; Under the memory sanitizer `noundef` is part of the ABI, and a BPF relocation needs its type.
; A host with more parameters has no zeroing variant.
; passes: merge-functions<no-cost>
define i32 @checked(i32 noundef %x) sanitize_memory {
  ret i32 %x
}

define i32 @unchecked(i32 %x) sanitize_memory {
  ret i32 %x
}

define i64 @id_of_int() {
  %id = call i64 @llvm.bpf.btf.type.id(i32 0, i64 0), !llvm.preserve.access.index !0
  ret i64 %id
}

define i64 @id_of_long() {
  %id = call i64 @llvm.bpf.btf.type.id(i32 0, i64 0), !llvm.preserve.access.index !1
  ret i64 %id
}

define ptr @small(i64 %size) #0 {
  %p = call ptr @pool(i64 %size, i32 1)
  ret ptr %p
}

define ptr @large(i64 %size) #0 {
  %p = call ptr @pool(i64 %size, i32 2)
  ret ptr %p
}

declare i64 @llvm.bpf.btf.type.id(i32, i64)
declare ptr @pool(i64, i32)
declare ptr @zeroed(i64) allockind("alloc,zeroed") "alloc-family"="pool"

attributes #0 = { allockind("alloc") "alloc-family"="pool" "alloc-variant-zeroed"="zeroed" }

!0 = !DIBasicType(name: "int", size: 32, encoding: DW_ATE_signed)
!1 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
