module asm "call in_assembly"

@table = global ptr blockaddress(@with_label, %target)
@llvm.used = appending global [1 x ptr] [ptr @used], section "llvm.metadata"

define void @exported(i32 %x) {
  ret void
}

define internal void @frozen(i32 %x) noinline optnone {
  ret void
}

define internal void @naked(i32 %x) naked {
  unreachable
}

define internal void @twice(i32 %x) noinline returns_twice {
  ret void
}

define internal void @used(i32 %x) {
  ret void
}

define internal void @in_assembly(i32 %x) {
  ret void
}

define internal void @address_taken(i32 %x) {
  ret void
}

define internal void @other_type(i32 %x) {
  ret void
}

define internal void @bundled(i32 %x) {
  ret void
}

define internal void @in_section(i32 %x) section "vectors" {
  ret void
}

define internal void @typed(i32 %x) !type !0 {
  ret void
}

define internal void @checked(i32 %x) !kcfi_type !1 {
  ret void
}

define internal void @with_prefix(i32 %x) prefix i32 1 {
  ret void
}

define internal void @variadic(i32 %x, ...) {
  ret void
}

define internal void @coroutine(i32 %x) presplitcoroutine {
  ret void
}

define internal void @handler(i32 %x) "interrupt"="IRQ" {
  ret void
}

define internal ghccc void @haskell(i32 %x) {
  ret void
}

define internal void @allocator(i32 %x) allocsize(0) {
  ret void
}

define internal void @aligned(i32 allocalign %x) {
  ret void
}

define internal void @nested(ptr nest %x) {
  ret void
}

define internal void @swift(ptr swifterror %x) {
  ret void
}

define internal void @on_stack(ptr inalloca(i32) %x) {
  ret void
}

define internal void @other_convention(i32 %x) {
  ret void
}

define internal void @copied_by_call(ptr %x) {
  ret void
}

define internal void @with_label(i32 %x) {
  br label %target
target:
  ret void
}

define internal void @tail_callee(i32 %x) {
  ret void
}

define internal void @tail_caller(i32 %x) {
  musttail call void @tail_callee(i32 1)
  ret void
}

define internal void @called_by_frozen(i32 %x) {
  ret void
}

define void @frozen_caller() noinline optnone {
  call void @called_by_frozen(i32 1)
  ret void
}

define void @main() {
  call void @exported(i32 1)
  call void @frozen(i32 1)
  call void @naked(i32 1)
  call void @twice(i32 1)
  call void @used(i32 1)
  call void @in_assembly(i32 1)
  call void @use(ptr @address_taken)
  call void @other_type(i64 1)
  call void @bundled(i32 1) [ "deopt"() ]
  call void @in_section(i32 1)
  call void @typed(i32 1)
  call void @checked(i32 1)
  call void @with_prefix(i32 1)
  call void (i32, ...) @variadic(i32 1)
  call void @coroutine(i32 1)
  call void @handler(i32 1)
  call ghccc void @haskell(i32 1)
  call void @allocator(i32 1)
  call void @aligned(i32 1)
  call void @nested(ptr nest null)
  %error = alloca swifterror ptr
  call void @swift(ptr swifterror %error)
  %frame = alloca inalloca i32
  call void @on_stack(ptr inalloca(i32) %frame)
  call fastcc void @other_convention(i32 1)
  call void @copied_by_call(ptr byval(i32) @table)
  call void @with_label(i32 1)
  call void @tail_caller(i32 1)
  ret void
}

declare void @use(ptr)

!0 = !{i64 0, !"_ZTSFviE"}
!1 = !{i32 1234}
