target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

%pair = type { i32, i32 }
%row = type { i32, [4 x i32], %pair }

@left_buffer = external global [32768 x i8], align 16
@right_buffer = external global [32768 x i8], align 16
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @.run, ptr null }]

declare void @observe(i64) nounwind
declare void @observe_bytes(ptr, i64) nounwind
declare void @fill_buffers() nounwind
declare void @observe_buffers() nounwind
declare i32 @opaque(i32) nounwind willreturn memory(none)
declare ptr @opaque_pointer(ptr) nounwind willreturn memory(none)
declare ptr @spill(i32) nounwind
declare void @maybe_throw(i32)
declare void @report(i64) nounwind
declare i32 @__gxx_personality_v0(...)
declare ptr @__cxa_begin_catch(ptr) nounwind
declare void @__cxa_end_catch() nounwind
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) nounwind willreturn memory(argmem: write)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memmove.p0.p0.i64(ptr writeonly captures(none), ptr readonly captures(none), i64, i1 immarg) nounwind willreturn memory(argmem: readwrite)
