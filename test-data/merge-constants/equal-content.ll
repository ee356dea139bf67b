; @b joins @a and raises its alignment, and then @to.b equals @to.a. The rest must stay apart.
@a = private unnamed_addr constant i32 7, align 4
@b = internal unnamed_addr constant i32 7, align 8
@to.a = private unnamed_addr constant ptr @a
@to.b = private unnamed_addr constant ptr @b
@address.matters = private constant i32 7, align 4
@exported = unnamed_addr constant i32 7, align 4
@variable = private unnamed_addr global i32 7, align 4
@placed = private unnamed_addr constant i32 7, section ".flash", align 4
@target.aligns = private unnamed_addr constant i32 7
@elsewhere = private unnamed_addr addrspace(1) constant i32 7, align 4
@listed = private unnamed_addr constant i32 7, align 4
@llvm.compiler.used = appending global [1 x ptr] [ptr @listed], section "llvm.metadata"

declare void @use(...)

define void @f() {
  call void (...) @use(ptr @b, ptr getelementptr (i8, ptr @a, i64 1), ptr @to.a, ptr @to.b)
  ret void
}
