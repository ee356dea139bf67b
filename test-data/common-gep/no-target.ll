; passes: common-gep
; The tool that compiles this module will give it a layout. %Padded has its second field at 4 by
; LLVM's defaults and at 8 on common hosts, whereas %Dense is the same in both.
%Padded = type { i32, i64 }
%Dense = type { i32, i32 }

declare void @use(...)

define void @only_settled_offsets_are_compared(ptr %p) {
  %padded = getelementptr %Padded, ptr %p, i64 0, i32 1
  %dense = getelementptr %Dense, ptr %p, i64 0, i32 1
  %bytes = getelementptr i8, ptr %p, i64 4
  call void (...) @use(ptr %padded, ptr %dense, ptr %bytes)
  ret void
}
