module asm "incl in_assembly(%rip)"

@exported = global i32 1
@from_outside = internal externally_initialized global i32 1
@in_section = internal global i32 1, section "settings"
@in_pragma_section = internal global i32 1 "data-section"="settings"
@other_space = internal addrspace(1) global i32 1
@tagged = internal global i32 1, sanitize_memtag
@used = internal global i32 1
@in_assembly = internal global i32 1
@passed = internal global i32 1
@stored = internal global i32 1
@as_integer = internal global i32 1
@in_initializer = internal global i32 1
@aliased = internal global i32 1
@volatile_load = internal global i32 1
@atomic_load = internal global i32 1
@restored_elsewhere = internal global i32 1
@zeros = internal global [100 x i32] zeroinitializer
@volatile_store = internal global i32 1
@volatile_fill = internal global i32 1
@atomic_store = internal global i32 1
@one_of_two = internal global i32 1
@frozen_store = internal global i32 1
@leak_root = internal global { i32, [1 x ptr] } zeroinitializer
@holder = constant ptr @in_initializer
@llvm.used = appending global [1 x ptr] [ptr @used], section "llvm.metadata"
@alias = alias i32, ptr @aliased

define void @read(ptr %out) {
  load i32, ptr @exported
  load i32, ptr @from_outside
  load i32, ptr @in_section
  load i32, ptr @in_pragma_section
  load i32, ptr addrspace(1) @other_space
  load i32, ptr @tagged
  load i32, ptr @used
  load i32, ptr @in_assembly
  load i32, ptr @passed
  call void @read(ptr @passed)
  load i32, ptr @stored
  store ptr @stored, ptr %out
  load i32, ptr @as_integer
  store i64 ptrtoint (ptr @as_integer to i64), ptr %out
  load i32, ptr @in_initializer
  load i32, ptr @aliased
  load volatile i32, ptr @volatile_load
  load atomic i32, ptr @atomic_load acquire, align 4
  load i32, ptr @restored_elsewhere
  store i32 1, ptr getelementptr (i8, ptr @restored_elsewhere, i64 1), align 1
  load i32, ptr @zeros
  ret void
}

define void @write(i1 %which, ptr %other) {
  store volatile i32 2, ptr @volatile_store
  call void @llvm.memset.p0.i64(ptr @volatile_fill, i8 0, i64 4, i1 true)
  store atomic i32 2, ptr @atomic_store release, align 4
  %either = select i1 %which, ptr @one_of_two, ptr %other
  store i32 2, ptr %either
  store ptr %other, ptr getelementptr (i8, ptr @leak_root, i64 8)
  ret void
}

define void @frozen() noinline optnone {
  store i32 2, ptr @frozen_store
  ret void
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
