; extract: entries:left;right
; extract: throws:entry
; extract: throws:pad
; extract: jumps:there
; extract: variadic:start
; extract: frame:ask
; extract: selector:ask
declare void @effect()
declare i32 @personality(...)
declare void @llvm.va_start.p0(ptr)
declare ptr @llvm.frameaddress.p0(i32)
declare i32 @llvm.eh.typeid.for.p0(ptr)

define void @entries(i1 %c) {
  br i1 %c, label %left, label %right
left:
  br label %right
right:
  ret void
}

define void @throws() personality ptr @personality {
entry:
  invoke void @effect() to label %done unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
done:
  ret void
}

define void @jumps() {
  indirectbr ptr blockaddress(@jumps, %there), [label %there]
there:
  ret void
}

define void @variadic(ptr %list, ...) {
start:
  call void @llvm.va_start.p0(ptr %list)
  ret void
}

define ptr @frame() {
ask:
  %frame = call ptr @llvm.frameaddress.p0(i32 0)
  ret ptr %frame
}

define i32 @selector() personality ptr @personality {
ask:
  %id = call i32 @llvm.eh.typeid.for.p0(ptr null)
  ret i32 %id
}
