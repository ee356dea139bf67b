//! Which intrinsics mean the same in any function. All are known by the name after `llvm.`.

use pareir_ir::{Body, Context, FactsData, Inst};

use super::Refusal;

/// The intrinsics that must stay in their function, by the start of the name.
const TIED: &[(Refusal, &[&str])] = &[
    (Refusal::VaStart, &["va_start"]),
    (Refusal::TypeId, &["eh.typeid.for"]),
    (Refusal::AllocaOutlives, &["structured.alloca"]),
    (Refusal::BoundCall, &["experimental.", "instrprof.", "pseudoprobe", "icall.", "callbr."]),
    (Refusal::BoundCall, &["is.constant", "objectsize", "type.", "public.type.", "preserve."]),
    (Refusal::BoundCall, &["loop.decrement", "set.loop.", "start.loop.", "test.", "ptrauth."]),
    (Refusal::Exclusive, &["arm.ld", "arm.st", "aarch64.ld", "aarch64.st"]),
    (
        Refusal::FrameQuery,
        &["returnaddress", "addressofreturnaddress", "frameaddress", "sponentry"],
    ),
    (Refusal::FrameQuery, &["local", "stackprotector", "stackaddress", "get.dynamic.area", "eh."]),
    (Refusal::FrameQuery, &["read_register", "read_volatile_register", "write_register", "gc"]),
    (Refusal::FrameQuery, &["coro.", "seh.", "x86.seh.", "swift.", "call.preallocated.", "wasm."]),
    (Refusal::FrameQuery, &["x86.rdssp", "x86.incssp", "x86.flags.", "aarch64.irg.sp", "xray."]),
    (Refusal::FrameQuery, &["x86.rstorssp", "x86.saveprevssp", "x86.setssbsy", "aarch64.gcs"]),
];

/// The intrinsics that may move unless they are [`TIED`], by the first word of the name. One that is
/// in neither list stays.
const FREE: &[&[&str]] = &[
    &["lifetime", "memcpy", "memmove", "memset", "assume", "expect", "trap", "threadlocal"],
    &["abs", "smax", "smin", "umax", "umin", "scmp", "ucmp", "fshl", "fshr", "clmul", "ptrmask"],
    &["sadd", "uadd", "ssub", "usub", "smul", "umul", "sdiv", "udiv", "sshl", "ushl"],
    &["bitreverse", "bswap", "ctpop", "ctlz", "cttz", "fptoui", "fptosi", "fptrunc", "convert"],
    &["fabs", "fma", "fmuladd", "sqrt", "pow", "powi", "copysign", "canonicalize", "is"],
    &["minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum", "arithmetic"],
    &["floor", "ceil", "trunc", "rint", "nearbyint", "round", "roundeven", "modf"],
    &["lround", "llround", "lrint", "llrint", "exp", "exp2", "exp10", "ldexp", "frexp"],
    &["log", "log2", "log10", "sin", "cos", "tan", "asin", "acos", "atan", "atan2"],
    &["sinh", "cosh", "tanh", "sincos", "sincospi", "get", "set", "reset", "flt"],
    &["vector", "vp", "masked", "matrix", "stepvector", "vscale", "loop", "load", "structured"],
    &["va_end", "va_copy", "stacksave", "stackrestore", "stackguard", "init", "adjust", "thread"],
    &["invariant", "launder", "strip", "ssa", "fake", "sideeffect", "donothing", "allow", "objc"],
    &["debugtrap", "ubsantrap", "prefetch", "clear_cache", "var", "ptr", "annotation"],
    &["readcyclecounter", "readsteadycounter", "x86", "aarch64", "arm", "riscv"],
];

/// Any access to memory between an exclusive load and its store may make the store fail every time.
const EXCLUSIVE_LOADS: &[&[&str]] = &[
    &["arm.ldrex", "arm.ldaex", "aarch64.ldx", "aarch64.ldax", "s390.tbeginc"],
    &["ppc.lbarx", "ppc.lharx", "ppc.lwarx", "ppc.ldarx"],
    &["hexagon.L2.loadw.locked", "hexagon.L4.loadd.locked"],
];

pub(super) fn intrinsic_name<'cx>(cx: &'cx Context, body: &Body, inst: Inst) -> Option<&'cx [u8]> {
    name_if_intrinsic(cx, body.callee(cx, inst)?)
}

pub(super) fn name_if_intrinsic<'cx>(cx: &'cx Context, callee: &FactsData) -> Option<&'cx [u8]> {
    cx[callee.intrinsic().and(callee.name)?].strip_prefix(b"llvm.")
}

/// Why a call of this intrinsic must stay in its function, if so.
pub(super) fn tie(name: &[u8]) -> Option<Refusal> {
    // `lifetime` and `memcpy` are in `FREE` too. They are so common that it pays to test them first.
    if has_stem(
        name,
        &["lifetime.", "memcpy.", "experimental.constrained.", "experimental.vector."],
    ) {
        return None;
    }
    let tied = TIED.iter().find(|(_, stems)| has_stem(name, stems)).map(|&(refusal, _)| refusal);
    let word = name.split(|&byte| byte == b'.').next()?;
    let is_free = FREE.iter().copied().flatten().any(|free| free.as_bytes() == word);
    if tied.is_some() || is_free { tied } else { Some(Refusal::UnknownIntrinsic) }
}

pub(super) fn is_exclusive_load(name: &[u8]) -> bool {
    EXCLUSIVE_LOADS.iter().any(|stems| has_stem(name, stems))
}

fn has_stem(name: &[u8], stems: &[&str]) -> bool {
    stems.iter().any(|stem| name.starts_with(stem.as_bytes()))
}
