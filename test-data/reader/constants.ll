; Types and constants.
%0 = type <{ i8, i32 }>
%"with space" = type { %0, {}, [0 x i8] }
%Hidden = type opaque
%Word = type i32
%Words = type [2 x %Word]

@0 = global %"with space" { %0 <{ i8 255, i32 -2147483648 }>, {} {}, [0 x i8] zeroinitializer }
@hidden = external global %Hidden
@words = global %Words [i32 s0xF, i32 4294967295]
@wide = global [3 x i256] [i256 -1, i256 340282366920938463463374607431768211456, i256 170141183460469231731687303715884105728]
@i128 = global [2 x i128] [i128 -170141183460469231731687303715884105728, i128 18446744073709551616]
@floats = global { half, bfloat, float, float, float, double, double, double } { half 1.0, bfloat 0xR3F80, float -0.0, float 0x3FB99999A0000000, float 0x7FF4000000000000, double 0.1, double 1.0e+300, double 0x7FF0000000000001 }
@long = global { x86_fp80, fp128, ppc_fp128 } { x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000013FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000002 }
@shorts = global [4 x i16] [i16 -1, i16 65535, i16 -32768, i16 7]
@longs = global [3 x i64] [i64 -9223372036854775808, i64 18446744073709551615, i64 u0xFF]
@halves = global [2 x half] [half 1.0, half 0xH7E01]
@singles = global [3 x float] [float -0.0, float 0x3FB99999A0000000, float 0x7FF4000000000000]
@gaps = global [4 x i32] [i32 -1, i32 2, i32 undef, i32 4]
@offsets = global [2 x i64] [i64 1, i64 ptrtoint (ptr @words to i64)]
@text = constant [8 x i8] c"a\22\5C\\;\0A\FF\00"
@vectors = global { <2 x i1>, <4 x i16> } { <2 x i1> <i1 true, i1 false>, <4 x i16> splat (i16 7) }
@holes = global [4 x ptr] [ptr null, ptr undef, ptr poison, ptr zeroinitializer]
@inside = global ptr getelementptr inbounds nuw inrange(-4, 4) (%Words, ptr @words, i64 0, i64 1)
@distance = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr dso_local_equivalent @f to i64), i64 ptrtoint (ptr @0 to i64)) to i32)
@checked = global ptr no_cfi @f
@signed = global ptr ptrauth (ptr @f, i32 0, i64 1234)

declare void @f(target("spirv.Image", void, 1, 0), <vscale x 4 x float>, ptr addrspace(3))
