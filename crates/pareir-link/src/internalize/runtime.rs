//! The routines that LLVM's optimizer or code generator may refer to where the IR does not.
//!
//! A program that defines one must keep it external. A name too many costs at most some bytes, and
//! a name too few breaks the link, so the lists err towards more.

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

/// What the code generator calls, and what the optimizer turns other library calls into.
const LIBRARY: &str = "
    abort aligned_alloc bcmp bcopy bzero calloc fiprintf fputc fputc_unlocked fputs fputs_unlocked
    free fwrite fwrite_unlocked iprintf malloc mcount _mcount memccpy memchr memcmp memcpy memmove
    mempcpy memrchr memset memset_pattern4 memset_pattern8 memset_pattern16 putc putchar puts
    siprintf snprintf sprintf stpcpy stpncpy strcat strchr strcmp strcpy strdup strlcat strlcpy
    strlen strncat strncmp strncpy strnlen strrchr vsnprintf vsprintf wcslen
    fegetenv fegetmode fesetenv fesetmode longjmp setjmp saveSetjmp testSetjmp getTempRet0
    setTempRet0 emscripten_longjmp emscripten_return_address _alloca _chkstk";

/// Each also comes with the suffixes of the other floating-point types.
const MATH: &str = "
    acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf exp exp10 exp2 expm1
    fabs fdim floor fma fmax fmaximum fmaximum_num fmin fminimum fminimum_num fmod frexp ilogb
    ldexp llrint llround log log10 log1p log2 logb lrint lround modf nearbyint pow remainder rint
    round roundeven scalbn sin sincos sincospi sinh sqrt tan tanh tgamma trunc";

/// Families of the compiler's runtime, and of the sanitizers and profilers that passes call.
const PREFIXES: &str = "
    _Unwind_ __aarch64_ __aeabi_ __arm_ __asan_ __atomic_ __chkstk __clear_cache __cfi_
    __cxa_atexit __cxa_begin_catch __cxa_end_cleanup __cxa_find_matching_catch __cyg_profile_
    __dso_handle __emutls_ __fentry__ __gcc_ __gnu_ __guard_local __gxx_personality_ __hwasan_
    __llvm_ __memcpy_ __memmove_ __mempcpy_ __memset_ __morestack __msan_ __probestack __riscv_
    __rust_probestack __safestack_ __sanitizer_ __security_ __sincos __small_ __ssp_ __stack_chk_
    __stack_pointer __stack_smash_ __sync_ __tls_ ___tls_ __tsan_ __ubsan_ __wasm_ __x86_ __xray_
    __hexagon_ __mips16_ __mspabi_ __rt_ __exp10 __cospi __sinpi";

/// The machine modes in the names of arithmetic helpers, such as `__udivdi3` and `__fixsfsi`.
const MODES: &str = "qi hi si di ti ei bf hf sf df xf tf kf sc dc xc tc";

static NAMES: LazyLock<FxHashSet<String>> = LazyLock::new(|| {
    let variants = |stem| ["", "f", "l", "f128"].map(|suffix| format!("{stem}{suffix}"));
    let math = MATH.split_whitespace().flat_map(variants);
    LIBRARY.split_whitespace().map(String::from).chain(math).collect()
});

pub(super) fn may_be_called_by_llvm(name: &[u8]) -> bool {
    let Ok(name) = std::str::from_utf8(name) else { return false };
    let is_reserved = name.starts_with("__") || name.starts_with("_U");
    NAMES.contains(name)
        || (is_reserved && PREFIXES.split_whitespace().any(|prefix| name.starts_with(prefix)))
        || is_arithmetic_helper(name)
}

fn is_arithmetic_helper(name: &str) -> bool {
    let Some(name) = name.strip_prefix("__") else { return false };
    let name = name.strip_suffix("vfp").unwrap_or(name);
    let letters = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    letters.bytes().all(|byte| byte.is_ascii_lowercase())
        && MODES.split_whitespace().any(|mode| letters.ends_with(mode))
}
