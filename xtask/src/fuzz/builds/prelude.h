typedef unsigned char u8;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long i64;
typedef WORD word;
typedef CELL cell;
typedef REAL real;
typedef u32 lanes __attribute__((vector_size(16)));
typedef lanes unaligned_lanes __attribute__((aligned(4), may_alias));
#ifdef __SIZEOF_INT128__
typedef unsigned __int128 u128;
#endif
#define NOINLINE __attribute__((noinline))

#ifdef __cplusplus
#define C_LINKAGE extern "C"
#else
#define C_LINKAGE
#endif
C_LINKAGE u32 outside0(u32);
C_LINKAGE u32 outside1(u32);
C_LINKAGE u32 outside2(u32);
C_LINKAGE u32 outside3(u32);

static word cells@[64];
LINKAGE u8 bytes@[96];
LINKAGE u32 gold@ = 1, iron@ = 2;
LINKAGE STORAGE u32 salt@ = 3, wool@ = 4;
LINKAGE struct Flags@ { u32 mode : 3, count : 11; } flags@;
static const u32 primes@[8] = {2, 3, 5, 7, 11, 13, 17, 19};
static const u32 squares@[8] = {0, 1, 4, 9, 16, 25, 36, 49};
static const u32 cubes@[8] = {0, 1, 8, 27, 64, 125, 216, 343};

static NOINLINE u32 twist@(u32 n) { return n * 5 + gold@++; }
static NOINLINE u32 fold@(u32 n) { return n ^ n >> 9; }
static NOINLINE u32 stir@(u32 n) { return iron@ += n; }
static u32 (*volatile hook@)(u32) = stir@;
static NOINLINE void scramble@(word *four) { four[four[0] & 3] += four[1]; }
struct Pair@ { word low, high; };
static NOINLINE struct Pair@ split@(word n, word m) { struct Pair@ pair = {n & m, n >> 4}; return pair; }
static volatile real level@;
#if FLOATING_POINT_CALLS
static NOINLINE real blend@(real x, real y) { return x * 2 + y; }
#endif

#ifdef __cplusplus
struct Guard@ { cell *place; word mark; ~Guard@() { *place = *place * 3 + mark; } };
struct Shape@ { virtual word area(word n) const = 0; };
struct Square@ : Shape@ { word area(word n) const override { return n * n; } };
struct Circle@ : Shape@ { word area(word n) const override { return n * n * 3; } };
static NOINLINE word measure@(const Shape@ &shape, word n) { return shape.area(n) + 1; }
template <class F> NOINLINE word apply@(F f, word n) { return f(n) ^ f(n >> 3); }
#endif

#ifdef __cpp_exceptions
struct Small@ { word code; };
struct Large@ { word code; };
struct Odd@ { word code; };
static NOINLINE void raise@(word n) {
  if ((n & 7) == 1) throw Small@{n};
  if ((n & 7) == 2) throw Large@{n};
}
#define CALL(call) try { sum = sum * 31 + call; } catch (...) { sum++; }
#else
#define CALL(call) sum = sum * 31 + call;
#endif

struct Record@ { word first, middle[5], last; };

#if LONG_JUMPS
#ifdef __linux__
#define JUMP_NAME(name) __asm__("_" name)
#else
#define JUMP_NAME(name) __asm__(name)
#endif
// As large as the `jmp_buf` of any target.
typedef u64 jump_buffer[64];
int set_jump(u64 *) JUMP_NAME("setjmp") __attribute__((returns_twice));
void long_jump(u64 *, int) JUMP_NAME("longjmp") __attribute__((noreturn));
// The innermost `set_jump` that is still in force, if any.
static u64 *volatile landing@;
#endif
