//! What a call and a function say about how arguments are passed.

use smallvec::SmallVec;

use crate::{AttrSet, Context, FunctionType, Name, Type, TypeData};

/// The signature of a function, or the one that a call site assumes of its callee.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct SignatureData {
    /// Always a function type.
    pub ty: Type,
    pub convention: CallingConvention,
    pub function: AttrSet,
    pub result: AttrSet,
    /// One set for each parameter, or in a call for each argument.
    pub params: SmallVec<[AttrSet; 8]>,
}

impl SignatureData {
    /// The C convention and no attributes.
    pub fn plain(cx: &Context, function: FunctionType) -> Self {
        Self {
            params: smallvec::smallvec![AttrSet::EMPTY; function.params.len()],
            ty: cx.intern(&TypeData::Function(function)),
            convention: CallingConvention::C,
            function: AttrSet::EMPTY,
            result: AttrSet::EMPTY,
        }
    }

    #[inline]
    pub fn function_type<'cx>(&self, cx: &'cx Context) -> &'cx FunctionType {
        cx.function_type(self.ty).expect("a signature has a function type")
    }
}

/// Everything about a `call`, `invoke` or `callbr` but its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CallData {
    pub signature: SignatureData,
    pub tail: Option<TailKind>,
    pub bundles: Box<[Bundle]>,
}

impl CallData {
    pub fn new(signature: SignatureData) -> Self {
        Self { signature, tail: None, bundles: Box::default() }
    }

    /// How many operands come before the destinations: callee, arguments and bundle operands.
    pub fn input_count(&self) -> usize {
        let bundled: usize = self.bundles.iter().map(|bundle| bundle.len as usize).sum();
        1 + self.signature.params.len() + bundled
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Bundle {
    pub tag: Name,
    pub len: u32,
}

keywords! {
    pub enum TailKind {
        Tail = b"tail",
        MustTail = b"musttail",
        NoTail = b"notail",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CallingConvention(pub u16);

impl CallingConvention {
    pub const C: Self = Self(0);
    pub const FAST: Self = Self(8);
    /// The callee saves all the general registers that it uses.
    pub const PRESERVE_MOST: Self = Self(14);
    pub const X86_INTERRUPT: Self = Self(83);

    pub fn from_keyword(word: &[u8]) -> Option<Self> {
        let &(number, _) = CONVENTIONS.iter().find(|(_, keyword)| keyword.as_bytes() == word)?;
        Some(Self(number))
    }

    pub fn keyword(self) -> Option<&'static str> {
        let &(_, keyword) = CONVENTIONS.iter().find(|&&(number, _)| Self(number) == self)?;
        Some(keyword)
    }
}

const CONVENTIONS: &[(u16, &str)] = &[
    (0, "ccc"),
    (8, "fastcc"),
    (9, "coldcc"),
    (10, "ghccc"),
    (12, "webkit_jscc"),
    (13, "anyregcc"),
    (14, "preserve_mostcc"),
    (15, "preserve_allcc"),
    (16, "swiftcc"),
    (17, "cxx_fast_tlscc"),
    (18, "tailcc"),
    (19, "cfguard_checkcc"),
    (20, "swifttailcc"),
    (21, "preserve_nonecc"),
    (64, "x86_stdcallcc"),
    (65, "x86_fastcallcc"),
    (66, "arm_apcscc"),
    (67, "arm_aapcscc"),
    (68, "arm_aapcs_vfpcc"),
    (69, "msp430_intrcc"),
    (70, "x86_thiscallcc"),
    (71, "ptx_kernel"),
    (72, "ptx_device"),
    (75, "spir_func"),
    (76, "spir_kernel"),
    (77, "intel_ocl_bicc"),
    (78, "x86_64_sysvcc"),
    (79, "win64cc"),
    (80, "x86_vectorcallcc"),
    (81, "hhvmcc"),
    (82, "hhvm_ccc"),
    (83, "x86_intrcc"),
    (84, "avr_intrcc"),
    (85, "avr_signalcc"),
    (87, "amdgpu_vs"),
    (88, "amdgpu_gs"),
    (89, "amdgpu_ps"),
    (90, "amdgpu_cs"),
    (91, "amdgpu_kernel"),
    (92, "x86_regcallcc"),
    (93, "amdgpu_hs"),
    (95, "amdgpu_ls"),
    (96, "amdgpu_es"),
    (97, "aarch64_vector_pcs"),
    (98, "aarch64_sve_vector_pcs"),
    (100, "amdgpu_gfx"),
    (102, "aarch64_sme_preservemost_from_x0"),
    (103, "aarch64_sme_preservemost_from_x2"),
    (104, "amdgpu_cs_chain"),
    (105, "amdgpu_cs_chain_preserve"),
    (106, "m68k_rtdcc"),
    (107, "graalcc"),
    (110, "riscv_vector_cc"),
    (111, "aarch64_sme_preservemost_from_x1"),
    (112, "riscv_vls_cc(32)"),
    (113, "riscv_vls_cc(64)"),
    (114, "riscv_vls_cc(128)"),
    (115, "riscv_vls_cc(256)"),
    (116, "riscv_vls_cc(512)"),
    (117, "riscv_vls_cc(1024)"),
    (118, "riscv_vls_cc(2048)"),
    (119, "riscv_vls_cc(4096)"),
    (120, "riscv_vls_cc(8192)"),
    (121, "riscv_vls_cc(16384)"),
    (122, "riscv_vls_cc(32768)"),
    (123, "riscv_vls_cc(65536)"),
    (124, "amdgpu_gfx_whole_wave"),
    (125, "cheriot_compartmentcallcc"),
    (126, "cheriot_compartmentcalleecc"),
    (127, "cheriot_librarycallcc"),
];
