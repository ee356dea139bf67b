; Only @0, @cycle.*, @only.described and @never.called go. Each other symbol has a reason to stay.
module asm "call named.in.assembly"

$group = comdat any

@0 = private constant i8 0
@1 = private constant i8 1
@only.described = internal global i8 0
@listed = internal global i8 0
@llvm.used = appending global [1 x ptr] [ptr @listed], section "llvm.metadata"
@in.section = internal global i8 0, section ".vectors"
@in.metadata = internal global i8 0
@group = linkonce_odr global ptr @1, comdat
@group.member = internal global i8 0, comdat($group)

declare void @never.called()
declare void @called()

define internal void @cycle.a() {
  call void @cycle.b(ptr @0)
  ret void
}

define internal void @cycle.b(ptr %p) {
  call void @cycle.a()
  call void @never.called()
  ret void
}

define internal void @named.in.assembly() {
  ret void
}

define internal void @hands.off() noinline optnone {
  ret void
}

define void @main() !dbg !4 {
    #dbg_value(ptr @only.described, !5, !DIExpression(), !DILocation(line: 1, scope: !4))
  call void @called()
  ret void
}

!keep = !{!0}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!3}

!0 = !{ptr @in.metadata}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "main.c", directory: "/src")
!3 = !{i32 2, !"Debug Info Version", i32 3}
!4 = distinct !DISubprogram(name: "main", file: !2, spFlags: DISPFlagDefinition, unit: !1)
!5 = !DILocalVariable(name: "p", scope: !4)
