; What LLVM 23 added. `cargo xtask difftest --only bitcode` has clang 23 judge it.
source_filename = "llvm-23.ll"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-conda-linux-gnu"

module asm "# plain"
module asm(target_features: "+sse2", target_cpu: "x86-64")
    "# first"
    "# second"
module asm(target_features: "+sse2", target_cpu: "x86-64") "# joins the two before it"
module asm
    "# plain again"

@bit = global b1 1
@byte = global b8 200
@zero = global b64 zeroinitializer
@wide = global b128 -2
@wider = global b256 -3
@string = global [3 x b8] c"ab\00"
@words = global [2 x b16] [b16 1, b16 -1]
@lanes = global <2 x b16> splat (b16 7)
@address = global b64 bitcast (ptr @byte to b64)
@nulls = global <2 x ptr> splat (ptr null)

@nearest = global [5 x float] [float 0.1, float 1.0e-40, float 16777217.0, float 1.00000005960464477539062500000001, float -0.0]
@hexadecimal = global [3 x float] [float 0x1.8p1, float -0x1.0000011p-3, float +0x1.p+0]
@special = global [7 x float] [float +inf, float -inf, float -qnan, float +nan(0x5), float -snan(0x1), float +snan(0x0), float +nan(0x10000001)]
@doubles = global [4 x double] [double 0.1, double f0x3FF0000000000001, double 0x3FF0000000000002, double +qnan]
@halves = global [4 x half] [half 0.1, half f0x3C01, half 0xH3C02, half -inf]
@brains = global [2 x bfloat] [bfloat 0.1, bfloat +qnan]
@extended = global [5 x x86_fp80] [x86_fp80 0.1, x86_fp80 f0x3FFF8000000000000001, x86_fp80 -inf, x86_fp80 +qnan, x86_fp80 -snan(0x3)]
@quads = global [3 x fp128] [fp128 0.1, fp128 f0x3FFF0000000000000000000000000001, fp128 +nan(0x7)]
@pairs = global [6 x ppc_fp128] [ppc_fp128 0.1, ppc_fp128 -1.5, ppc_fp128 -0.1, ppc_fp128 -inf, ppc_fp128 -qnan, ppc_fp128 f0x3C900000000000003FF0000000000000]

define ptr @bytes(ptr %p, i1 %c, <2 x b32> %halves) {
  %copy = load atomic b64, ptr %p monotonic, align 8
  %joined = bitcast <2 x b32> %halves to b64
  %either = select i1 %c, b64 %copy, b64 %joined
  %number = bitcast b64 %either to i64
  %back = bitcast ptr %p to b64
  store b64 %back, ptr %p, align 8
  store b8 -1, ptr %p, align 1
  %pointer = bitcast b64 %either to ptr
  ret ptr %pointer
}

define void @instructions(ptr dead_on_return %p, ptr dead_on_return(8) %q, i32 %i) #0 align 4 prefalign(16) {
  %a = uitofp nnan nneg i32 %i to float
  %b = uitofp nneg i32 %i to float
  %c = uitofp fast i32 %i to float
  %d = sitofp nsz i32 %i to float
  %e = atomicrmw volatile elementwise add ptr %p, <2 x i32> splat (i32 1) monotonic, align 8
  %f = atomicrmw elementwise xchg ptr %p, <2 x ptr> poison acquire, align 16
  %g = atomicrmw add ptr %p, <2 x i32> splat (i32 1) monotonic, align 8
  %h = atomicrmw fmaximumnum ptr %p, float f0x3F800001 monotonic, align 4
  %j = atomicrmw fminimumnum ptr %p, float +inf monotonic, align 4
  call void @takes_floats(float noundef f0x3F800001, float noundef -inf)
  ret void
}

declare void @takes_floats(float, float)
declare void @all_targets() memory(read, target_mem: write)
declare void @one_target() memory(target_mem: read, target_mem0: write)
declare void @both_modes() denormal_fpenv(ieee|dynamic, float: positivezero)
declare void @float_mode() denormal_fpenv(float: dynamic|ieee)
declare void @default_mode() denormal_fpenv(ieee)

attributes #0 = { flatten noipa nooutline denormal_fpenv(preservesign) }

!types = !{!2, !3, !4}
!llvm.dbg.cu = !{!5, !6}
!llvm.module.flags = !{!0}

!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = !DIFile(filename: "a.c", directory: "/")
!2 = !DIBasicType(name: "placed", scope: !1, file: !1, line: 7, size: 8, encoding: DW_ATE_signed)
!3 = !DIBasicType(name: "in a file", file: !1)
!4 = !DIFixedPointType(name: "third", file: !1, line: 8, size: 32, encoding: DW_ATE_unsigned_fixed, kind: Rational, numerator: 1, denominator: 3)
!5 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, dialect: DW_LLVM_LANG_DIALECT_tile)
!6 = distinct !DICompileUnit(sourceLanguageName: DW_LNAME_HIP, file: !1, dialect: DW_LLVM_LANG_DIALECT_simt)
