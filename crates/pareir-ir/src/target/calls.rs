//! Which new calls the back end and the linker can honour. Each answer is no, unless it is known to
//! be yes.

use crate::{
    Architecture, AttrKind, AttrSet, CallingConvention, Context, FactsData, FloatKind, Linkage,
    ObjectFormat, SignatureData, StringRole, Subtarget, System, Target, Type, TypeData, Visibility,
};

/// Until this release, the epilogue of a `preserve_most` function on x86-64 could pop its padding
/// into a register that it had to keep.
const FIRST_WITH_SOUND_PRESERVE_MOST: u32 = 22;

/// Wasm engines refuse a function with more parameters.
const MOST_WASM_PARAMETERS: usize = 1000;

/// A struct can hold another twice, and so have exponentially many fields.
const MOST_PARTS: usize = 256;

/// Why a value cannot be an argument or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unpassable {
    /// A token, a scalable vector or a type of the target's own.
    NotData,
    /// A pointer in another address space. It may be a wasm reference, which cannot be in memory,
    /// or need a segment or a tag.
    AddressSpace,
    /// The function's features give the type no register of its own.
    NoRegister,
}

impl Target {
    /// Whether the back end can compile a call of any new local function. GPUs, BPF and the like
    /// limit who may call, or with what.
    pub fn allows_new_calls(self, cx: &Context) -> bool {
        !matches!(cx[self].triple.architecture, Architecture::Gpu | Architecture::Unknown)
    }

    /// Whether a function with `subtarget` can pass a value of `ty` to another, and get one back.
    pub fn can_pass(self, cx: &Context, subtarget: Subtarget, ty: Type) -> Result<(), Unpassable> {
        self.can_pass_parts(cx, subtarget, ty, &mut 0)
    }

    fn can_pass_parts(
        self,
        cx: &Context,
        subtarget: Subtarget,
        ty: Type,
        parts_seen: &mut usize,
    ) -> Result<(), Unpassable> {
        *parts_seen += 1;
        if *parts_seen > MOST_PARTS {
            return Err(Unpassable::NoRegister);
        }
        let has_register = match cx[ty] {
            TypeData::Int(bits) | TypeData::Byte(bits) => bits <= self.widest_argument(cx),
            TypeData::Float(kind) => self.can_pass_float(cx, subtarget, kind),
            TypeData::Pointer { space, .. } => {
                let is_known = space == 0 || space == cx[self].layout.program_space;
                return if is_known { Ok(()) } else { Err(Unpassable::AddressSpace) };
            }
            TypeData::Vector { element, len, scalable: false } => {
                self.can_pass_parts(cx, subtarget, element, parts_seen)?;
                subtarget.has_vectors && self.fits_vector_register(cx, element, len)
            }
            TypeData::Array { element, len } => {
                let mut elements = 0..len.max(1);
                return elements
                    .try_for_each(|_| self.can_pass_parts(cx, subtarget, element, parts_seen));
            }
            _ => {
                let (fields, _) = cx.struct_fields(ty).ok_or(Unpassable::NotData)?;
                let mut fields = fields.iter();
                return fields
                    .try_for_each(|&field| self.can_pass_parts(cx, subtarget, field, parts_seen));
            }
        };
        if has_register { Ok(()) } else { Err(Unpassable::NoRegister) }
    }

    /// Every C ABI passes `long long`, and those of 64-bit processors `__int128`.
    fn widest_argument(self, cx: &Context) -> u32 {
        (2 * cx[self].triple.architecture.register_bits()).max(64)
    }

    fn can_pass_float(self, cx: &Context, subtarget: Subtarget, kind: FloatKind) -> bool {
        use Architecture::{Arm, RiscV32, RiscV64};
        // Arm and RISC-V fall back on integer registers, where x86 and AArch64 may report an error.
        let has_soft_abi = matches!(cx[self].triple.architecture, Arm(_) | RiscV32 | RiscV64);
        subtarget.has_registers_for(kind)
            || (has_soft_abi && matches!(kind, FloatKind::Float | FloatKind::Double))
    }

    /// Whether a vector is passed in one register. Any other is split or widened at a call, which
    /// can take more code than it saves.
    fn fits_vector_register(self, cx: &Context, element: Type, len: u32) -> bool {
        let element_bits = self.layout_of(cx, element).map_or(0, |layout| layout.bits);
        matches!(element_bits, 8 | 16 | 32 | 64)
            && len > 1
            && matches!(element_bits * u64::from(len), 64 | 128)
    }

    /// Whether a function may have all of these parameters.
    pub fn can_take(self, cx: &Context, parameters: impl IntoIterator<Item = Type>) -> bool {
        if !cx[self].triple.architecture.is_wasm() {
            return true;
        }
        // One parameter is left for the address of a result that comes back through memory.
        let mut room = MOST_WASM_PARAMETERS - 1;
        parameters.into_iter().all(|ty| take_wasm_values(cx, ty, &mut room).is_some())
    }

    /// Whether a function with these `attributes` may return all of these values together.
    pub fn can_return(self, cx: &Context, attributes: AttrSet, results: &[Type]) -> bool {
        // `__morestack` keeps only the registers in which C returns a value.
        let is_one_scalar = matches!(*results, [only] if !cx.is_aggregate(only));
        let has_split_stack = attributes.string(cx, "split-stack").is_some();
        (results.is_empty() || is_one_scalar || !has_split_stack)
            && self.can_take(cx, results.iter().copied())
    }

    /// Whether `fastcc` is known to work between functions that [agree](Self::agree_on_fastcc).
    pub fn has_fastcc(self, cx: &Context) -> bool {
        use Architecture::{Conventional, Gpu, Unknown};
        !matches!(cx[self].triple.architecture, Conventional { .. } | Gpu | Unknown)
    }

    /// Whether functions with these attributes mean the same by `fastcc`. It passes arguments in
    /// whatever registers a function's features give it: VFP's on Arm, SSE's and APX's on x86.
    pub fn agree_on_fastcc(self, cx: &Context, caller: AttrSet, callee: AttrSet) -> bool {
        let keys = ["target-cpu", "target-features", "use-soft-float"];
        caller == callee || keys.iter().all(|key| caller.string(cx, key) == callee.string(cx, key))
    }

    /// Whether `memory` attributes can have effects on `target_mem`, which only AArch64 defines.
    pub fn has_target_memory(self, cx: &Context) -> bool {
        use Architecture::{AArch64, Host, Unknown};
        matches!(cx[self].triple.architecture, AArch64 | Host | Unknown)
    }

    /// Whether a function with these `attributes` can have the convention `preserve_most`.
    pub fn supports_preserve_most(self, cx: &Context, attributes: AttrSet) -> bool {
        self.has_preserve_most(cx)
            && self.has_sound_preserve_most(cx)
            && !self.is_instrumented(cx, attributes)
    }

    /// Whether the back end adds code of its own to the prologue, the epilogue or the calls.
    fn is_instrumented(self, cx: &Context, attributes: AttrSet) -> bool {
        use AttrKind::{SafeStack, ShadowCallStack, SpeculativeLoadHardening};
        !attributes.string_roles(cx).are_ordinary()
            || attributes.has_any(cx, &[SafeStack, ShadowCallStack, SpeculativeLoadHardening])
            || self.subtarget(cx, attributes).hardens_speculation
    }

    /// Whether `swiftself` puts a pointer in a register that calls keep, and that is known to pay.
    pub fn has_kept_pointer(self, cx: &Context) -> bool {
        let triple = cx[self].triple;
        matches!(triple.architecture, Architecture::X86_64 | Architecture::AArch64)
            && triple.object_format == ObjectFormat::Elf
            && !triple.has_narrow_pointers
    }

    /// Whether such a function has every register at its disposal, and keeps those that C's do.
    pub fn has_plain_registers(
        self,
        cx: &Context,
        convention: CallingConvention,
        attributes: AttrSet,
    ) -> bool {
        use CallingConvention as Convention;
        let features = attributes.string(cx, "target-features").unwrap_or_default();
        let reassigns = |feature: &[u8]| {
            let is_platform_register = feature == b"+reserve-x18";
            let changes_role =
                feature.starts_with(b"+reserve-") || feature.starts_with(b"+call-saved-");
            changes_role && !is_platform_register
        };
        [Convention::C, Convention::FAST, Convention::PRESERVE_MOST].contains(&convention)
            && !self.is_instrumented(cx, attributes)
            && !features.split(|&byte| byte == b',').any(reassigns)
    }

    /// Whether a function's prologue and epilogue may be calls of helpers that all functions share.
    pub fn can_share_prologue(self, cx: &Context, signature: &SignatureData) -> bool {
        let guards_returns = ["sign-return-address", "ptrauth-returns", "guarded-control-stack"]
            .iter()
            .any(|key| signature.function.string(cx, key).is_some());
        // LLVM gives each helper an unwind entry, for which a firmware's script may have no place.
        cx[self].triple.system == System::Unix
            && !guards_returns
            && self.has_plain_registers(cx, signature.convention, signature.function)
    }

    /// Whether some version of the back end has a `preserve_most` that is known to work.
    pub fn has_preserve_most(self, cx: &Context) -> bool {
        let triple = cx[self].triple;
        triple.architecture == Architecture::X86_64
            && triple.object_format == ObjectFormat::Elf
            && !triple.has_narrow_pointers
    }

    /// Whether the back end is known to be a version whose `preserve_most` works.
    pub fn has_sound_preserve_most(self, cx: &Context) -> bool {
        cx[self].build.oldest_back_end >= Some(FIRST_WITH_SOUND_PRESERVE_MOST)
    }

    /// Whether a function with these `attributes` may gain an indirect call.
    pub fn allows_indirect_calls(self, cx: &Context, attributes: AttrSet) -> bool {
        !cx[self].build.checks_indirect_calls
            && attributes.string(cx, "ptrauth-calls").is_none()
            && !self.subtarget(cx, attributes).hardens_speculation
    }

    /// Whether calling the address of `callee` links and runs as calling it by name does.
    pub fn can_call_by_address(self, cx: &Context, callee: &FactsData) -> bool {
        // An alias may be an ifunc, whose address the loader has to work out.
        let Some(signature) = callee.signature() else { return false };
        let attributes = cx[signature].function;
        let roles = attributes.string_roles(cx);
        let is_called_by_name = attributes.has(cx, AttrKind::NoCfCheck)
            || attributes.has_unknown(cx)
            || roles.has(StringRole::CalledByName)
            || roles.has(StringRole::SpecialEntry)
            || roles.has(StringRole::SpecialFrame)
            || roles.has(StringRole::Unknown);
        // GNU ld refuses to take the address of a protected function in a shared library.
        if is_called_by_name || callee.visibility == Visibility::Protected {
            return false;
        }
        let is_compiled_here =
            callee.is_definition && callee.linkage != Linkage::AvailableExternally;
        is_compiled_here || self.can_take_external_address(cx, callee, attributes)
    }

    fn can_take_external_address(
        self,
        cx: &Context,
        callee: &FactsData,
        attributes: AttrSet,
    ) -> bool {
        let target = &cx[self];
        // Linkers patch or make up callees with other names, such as `objc_msgSend$count`.
        let is_identifier = callee.name.is_some_and(|name| {
            cx[name].iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_')
        });
        // A loader binds a call when it is first made, but an address when the program starts.
        let is_bound_early = match target.triple.system {
            System::Static => !target.build.is_position_independent,
            System::Unix => attributes.has(cx, AttrKind::NonLazyBind),
            System::Apple | System::Windows | System::Unknown => false,
        };
        // The callee may be assembly that has no landing pad.
        !target.build.needs_landing_pads
            && is_identifier
            && (is_bound_early || callee.visibility == Visibility::Hidden)
    }

    /// Whether a call in a function with this convention and these attributes overwrites only
    /// registers that the function may overwrite anyway. An interrupt handler would save them all.
    pub fn calls_freely(
        self,
        cx: &Context,
        convention: CallingConvention,
        attributes: AttrSet,
    ) -> bool {
        if attributes.string_roles(cx).has(StringRole::SpecialEntry) {
            return false;
        }
        match convention.keyword().unwrap_or_default() {
            "ccc" | "fastcc" | "coldcc" | "tailcc" | "swiftcc" | "swifttailcc" => true,
            "arm_apcscc" | "arm_aapcscc" | "arm_aapcs_vfpcc" | "x86_64_sysvcc" => true,
            "x86_stdcallcc" | "x86_fastcallcc" | "x86_thiscallcc" | "preserve_nonecc" => true,
            "win64cc" => cx[self].triple.system == System::Windows,
            "preserve_mostcc" => self.supports_preserve_most(cx, attributes),
            _ => false,
        }
    }
}

/// Takes from `room` one for each wasm value that `ty` can be split into.
fn take_wasm_values(cx: &Context, ty: Type, room: &mut usize) -> Option<()> {
    let values = match cx[ty] {
        TypeData::Int(bits) | TypeData::Byte(bits) => bits.div_ceil(64) as usize,
        TypeData::Float(kind) => kind.bits().div_ceil(64) as usize,
        TypeData::Vector { len, .. } => len as usize,
        _ => 1,
    };
    // An aggregate counts too, so that empty ones cannot make the walk long.
    *room = room.checked_sub(values)?;
    match (&cx[ty], cx.struct_fields(ty)) {
        (&TypeData::Array { element, len }, _) => {
            (0..len).try_for_each(|_| take_wasm_values(cx, element, room))
        }
        (_, Some((fields, _))) => {
            fields.iter().try_for_each(|&field| take_wasm_values(cx, field, room))
        }
        _ => Some(()),
    }
}
