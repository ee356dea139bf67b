//! What the processor can do for one function, given that function's features.

use crate::{Architecture, ArmProfile, AttrSet, Context, FloatKind, Target};

/// Features that send indirect calls or returns through thunks or fences.
const SPECULATION_HARDENING: &[&str] = &[
    "retpoline",
    "retpoline-external-thunk",
    "retpoline-indirect-branches",
    "retpoline-indirect-calls",
    "lvi-cfi",
    "lvi-load-hardening",
    "seses",
    "harden-sls-blr",
];

/// What the processor can do for one function. Whatever its features do not state is taken as
/// absent, unless every such processor has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subtarget {
    /// The widest integer, in bits, that a shift by a variable amount needs no library call for.
    pub widest_shift: u32,
    /// The widest integer, in bits, that a multiplication needs no library call for.
    pub widest_multiply: u32,
    /// The widest integer, in bits, that a division needs no library call for.
    pub widest_divide: u32,
    /// There are instructions for `float`, whose registers hold just its bits.
    pub has_float: bool,
    /// There are instructions for `double`, whose registers hold just its bits.
    pub has_double: bool,
    pub has_x87: bool,
    /// There are registers for vectors of 128 bits.
    pub has_vectors: bool,
    /// A load or store of any alignment is one instruction.
    pub has_unaligned_access: bool,
    /// Code for size may call a routine such as `__aeabi_uread4` for a misaligned load or store.
    pub has_unaligned_routines: bool,
    pub hardens_speculation: bool,
}

/// The value of `"target-features"`, such as `+sse2,-avx`.
#[derive(Clone, Copy)]
struct Features<'a>(&'a [u8]);

impl Features<'_> {
    /// Whether the feature `name` is on, if it is mentioned. As in LLVM, the last mention wins.
    fn state(self, name: &str) -> Option<bool> {
        let mut mentions = self.0.rsplit(|&byte| byte == b',').filter_map(<[u8]>::split_first);
        let (sign, _) = mentions.find(|(_, feature)| *feature == name.as_bytes())?;
        Some(*sign == b'+')
    }

    fn is_on(self, name: &str) -> bool {
        self.state(name) == Some(true)
    }

    fn is_off(self, name: &str) -> bool {
        self.state(name) == Some(false)
    }
}

impl Subtarget {
    /// The subtarget of a function with these `attributes`. [`Target::subtarget`] remembers it.
    pub(crate) fn new(cx: &Context, target: Target, attributes: AttrSet) -> Self {
        let features = Features(attributes.string(cx, "target-features").unwrap_or_default());
        let architecture = cx[target].triple.architecture;
        let mut subtarget = match architecture {
            Architecture::Host | Architecture::X86_64 => Self::x86_64(features),
            Architecture::X86 => Self::x86(features),
            Architecture::AArch64 => Self::aarch64(features),
            Architecture::Arm(profile) => Self::arm(profile, features),
            Architecture::RiscV32 => Self::risc_v(32, features),
            Architecture::RiscV64 => Self::risc_v(64, features),
            Architecture::Wasm32 | Architecture::Wasm64 => Self::wasm(features),
            Architecture::Conventional { register_bits: bits @ 32.. } => {
                Self { widest_shift: bits, ..Self::LEAST }
            }
            Architecture::Conventional { .. } | Architecture::Gpu | Architecture::Unknown => {
                Self::LEAST
            }
        };
        let is_soft_float = features.is_on("soft-float")
            || attributes.string(cx, "use-soft-float") == Some(b"true");
        if is_soft_float {
            subtarget.has_float = false;
            subtarget.has_double = false;
            subtarget.has_x87 = false;
            subtarget.has_vectors = false;
        }
        subtarget.hardens_speculation =
            SPECULATION_HARDENING.iter().any(|feature| features.is_on(feature));
        subtarget
    }

    /// Whether arithmetic on `kind` is done by instructions, in registers of its own width.
    pub fn has_registers_for(self, kind: FloatKind) -> bool {
        match kind {
            FloatKind::Float => self.has_float,
            FloatKind::Double => self.has_double,
            FloatKind::X86Fp80 => self.has_x87,
            FloatKind::Half | FloatKind::BFloat | FloatKind::Fp128 | FloatKind::PpcFp128 => false,
        }
    }

    /// Whether results of `kind` keep extra precision until they are stored, as on the x87.
    pub fn has_excess_precision(self, kind: FloatKind) -> bool {
        self.has_x87
            && matches!(kind, FloatKind::Float | FloatKind::Double)
            && !self.has_registers_for(kind)
    }

    /// A processor that can add, and no more.
    const LEAST: Self = Self {
        widest_shift: 0,
        widest_multiply: 0,
        widest_divide: 0,
        has_float: false,
        has_double: false,
        has_x87: false,
        has_vectors: false,
        has_unaligned_access: false,
        has_unaligned_routines: false,
        hardens_speculation: false,
    };

    /// A processor with every instruction for integers of up to `bits`.
    fn with_integers(bits: u32) -> Self {
        Self { widest_shift: bits, widest_multiply: 2 * bits, widest_divide: bits, ..Self::LEAST }
    }

    fn x86_64(features: Features) -> Self {
        let has_sse = !features.is_off("sse");
        let has_sse2 = has_sse && !features.is_off("sse2");
        Self {
            has_float: has_sse,
            has_double: has_sse2,
            has_x87: !features.is_off("x87"),
            has_vectors: has_sse2,
            has_unaligned_access: true,
            ..Self::with_integers(64)
        }
    }

    fn x86(features: Features) -> Self {
        let has_sse2 = features.is_on("sse2") && !features.is_off("sse");
        let has_x87 = !features.is_off("x87");
        Self {
            // Even with SSE, results come back on the x87.
            has_float: has_x87 && (has_sse2 || features.is_on("sse")),
            has_double: has_x87 && has_sse2,
            has_x87,
            has_vectors: has_sse2,
            has_unaligned_access: true,
            ..Self::with_integers(32)
        }
    }

    fn aarch64(features: Features) -> Self {
        let has_float = !features.is_off("fp-armv8");
        Self {
            has_float,
            has_double: has_float,
            has_vectors: has_float && !features.is_off("neon"),
            has_unaligned_access: !features.is_on("strict-align"),
            ..Self::with_integers(64)
        }
    }

    fn arm(profile: ArmProfile, features: Features) -> Self {
        let is_thumb = features.state("thumb-mode").unwrap_or(profile != ArmProfile::A32);
        // An A32 triple does not say which Thumb instructions there are.
        let has_long_multiply = !is_thumb || profile == ArmProfile::Thumb2;
        let has_divide = features.is_on(if is_thumb { "hwdiv" } else { "hwdiv-arm" });
        Self {
            widest_shift: 32,
            widest_multiply: if has_long_multiply { 64 } else { 32 },
            widest_divide: if has_divide { 32 } else { 0 },
            has_float: has_long_multiply && features.is_on("vfp2sp"),
            has_double: has_long_multiply && features.is_on("vfp2"),
            has_unaligned_routines: profile != ArmProfile::Thumb2 || features.is_on("strict-align"),
            ..Self::LEAST
        }
    }

    fn risc_v(bits: u32, features: Features) -> Self {
        let has_divide = features.is_on("m");
        let has_multiply = has_divide || features.is_on("zmmul");
        Self {
            widest_shift: bits,
            widest_multiply: if has_multiply { 2 * bits } else { 0 },
            widest_divide: if has_divide { bits } else { 0 },
            has_float: features.is_on("f"),
            has_double: features.is_on("d"),
            ..Self::LEAST
        }
    }

    fn wasm(features: Features) -> Self {
        Self {
            widest_multiply: 64,
            has_float: true,
            has_double: true,
            has_vectors: features.is_on("simd128"),
            has_unaligned_access: true,
            ..Self::with_integers(64)
        }
    }
}
