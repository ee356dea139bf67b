//! Attributes of functions, results and parameters.

use crate::*;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Attribute {
    Known(AttrKind, AttrValue),
    /// `"key"` or `"key"="value"`.
    String(Name, Option<Name>),
    /// A keyword from a newer LLVM, with the text between its parentheses. Assume the worst.
    Unknown(Name, Option<Name>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AttrValue {
    None,
    /// A number, or a set of the bits that the kind's [`AttrSyntax`] lists.
    Int(u64),
    Pair(u32, Option<u32>),
    Type(Type),
    /// From the first integer up to, but not including, the second.
    Range(Const, Const),
    Ranges(Box<[(i64, i64)]>),
    Memory(MemoryEffects),
    /// Sets of [`CAPTURE_COMPONENTS`]; `returned` is present where it is stated apart.
    Captures {
        other: u8,
        returned: Option<u8>,
    },
}

/// How an attribute's argument is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AttrSyntax {
    Flag,
    /// `align 8`
    Alignment,
    /// `dereferenceable(8)`
    Int,
    /// `allocsize(0, 1)`
    Pair,
    /// `byval(%T)`
    Type,
    /// `range(i8 0, 2)`
    Range,
    /// `initializes((0, 4), (8, 12))`
    Ranges,
    Memory,
    Captures,
    /// `nofpclass(nan inf)`, or no parentheses at all.
    Words(&'static [(&'static str, u64)]),
    /// `allockind("alloc,zeroed")`
    QuotedWords(&'static [(&'static str, u64)]),
}

macro_rules! attributes {
    ($($variant:ident = $text:literal $(as $syntax:expr)?,)*) => {
        keywords! { pub enum AttrKind { $($variant = $text,)* } }

        impl AttrKind {
            pub fn syntax(self) -> AttrSyntax {
                use AttrSyntax::*;
                match self {
                    $(Self::$variant => const { [$($syntax,)? Flag][0] },)*
                }
            }
        }
    };
}

attributes! {
    Align = b"align" as Alignment,
    AlignStack = b"alignstack" as Int,
    AllocAlign = b"allocalign",
    AllocKind = b"allockind" as QuotedWords(ALLOCATION_KINDS),
    AllocPtr = b"allocptr",
    AllocSize = b"allocsize" as Pair,
    AlwaysInline = b"alwaysinline",
    ArgMemOnly = b"argmemonly",
    Builtin = b"builtin",
    ByRef = b"byref" as Type,
    ByVal = b"byval" as Type,
    Captures = b"captures" as Captures,
    Cold = b"cold",
    Convergent = b"convergent",
    CoroElideSafe = b"coro_elide_safe",
    CoroOnlyDestroyWhenComplete = b"coro_only_destroy_when_complete",
    DeadOnReturn = b"dead_on_return",
    DeadOnUnwind = b"dead_on_unwind",
    Dereferenceable = b"dereferenceable" as Int,
    DereferenceableOrNull = b"dereferenceable_or_null" as Int,
    DisableSanitizerInstrumentation = b"disable_sanitizer_instrumentation",
    ElementType = b"elementtype" as Type,
    FnRetThunkExtern = b"fn_ret_thunk_extern",
    Hot = b"hot",
    HybridPatchable = b"hybrid_patchable",
    ImmArg = b"immarg",
    InaccessibleMemOnly = b"inaccessiblememonly",
    InaccessibleMemOrArgMemOnly = b"inaccessiblemem_or_argmemonly",
    InAlloca = b"inalloca" as Type,
    Initializes = b"initializes" as Ranges,
    InlineHint = b"inlinehint",
    InReg = b"inreg",
    JumpTable = b"jumptable",
    Memory = b"memory" as Memory,
    MinSize = b"minsize",
    MustProgress = b"mustprogress",
    Naked = b"naked",
    Nest = b"nest",
    NoAlias = b"noalias",
    NoBuiltin = b"nobuiltin",
    NoCallback = b"nocallback",
    NoCapture = b"nocapture",
    NoCfCheck = b"nocf_check",
    NoCreateUndefOrPoison = b"nocreateundeforpoison",
    NoDivergenceSource = b"nodivergencesource",
    NoDuplicate = b"noduplicate",
    NoExt = b"noext",
    NoFpClass = b"nofpclass" as Words(FLOAT_CLASSES),
    NoFree = b"nofree",
    NoImplicitFloat = b"noimplicitfloat",
    NoInline = b"noinline",
    NoMerge = b"nomerge",
    NonLazyBind = b"nonlazybind",
    NonNull = b"nonnull",
    NoProfile = b"noprofile",
    NoRecurse = b"norecurse",
    NoRedZone = b"noredzone",
    NoReturn = b"noreturn",
    NoSanitizeBounds = b"nosanitize_bounds",
    NoSanitizeCoverage = b"nosanitize_coverage",
    NoSync = b"nosync",
    NoUndef = b"noundef",
    NoUnwind = b"nounwind",
    NullPointerIsValid = b"null_pointer_is_valid",
    OptDebug = b"optdebug",
    OptForFuzzing = b"optforfuzzing",
    OptNone = b"optnone",
    OptSize = b"optsize",
    Preallocated = b"preallocated" as Type,
    PresplitCoroutine = b"presplitcoroutine",
    Range = b"range" as Range,
    ReadNone = b"readnone",
    ReadOnly = b"readonly",
    Returned = b"returned",
    ReturnsTwice = b"returns_twice",
    SafeStack = b"safestack",
    SanitizeAddress = b"sanitize_address",
    SanitizeAllocToken = b"sanitize_alloc_token",
    SanitizeHwAddress = b"sanitize_hwaddress",
    SanitizeMemory = b"sanitize_memory",
    SanitizeMemTag = b"sanitize_memtag",
    SanitizeNumericalStability = b"sanitize_numerical_stability",
    SanitizeRealtime = b"sanitize_realtime",
    SanitizeRealtimeBlocking = b"sanitize_realtime_blocking",
    SanitizeThread = b"sanitize_thread",
    SanitizeType = b"sanitize_type",
    ShadowCallStack = b"shadowcallstack",
    SignExt = b"signext",
    SkipProfile = b"skipprofile",
    Speculatable = b"speculatable",
    SpeculativeLoadHardening = b"speculative_load_hardening",
    SRet = b"sret" as Type,
    Ssp = b"ssp",
    SspReq = b"sspreq",
    SspStrong = b"sspstrong",
    StrictFp = b"strictfp",
    SwiftAsync = b"swiftasync",
    SwiftError = b"swifterror",
    SwiftSelf = b"swiftself",
    UwTable = b"uwtable" as Words(UNWIND_TABLE_KINDS),
    VScaleRange = b"vscale_range" as Pair,
    WillReturn = b"willreturn",
    Writable = b"writable",
    WriteOnly = b"writeonly",
    ZeroExt = b"zeroext",
}

impl AttrKind {
    /// Whether this can describe a parameter or a result.
    pub fn describes_values(self) -> bool {
        use AttrKind::*;
        !self.describes_functions()
            || matches!(self, Align | AlignStack | NoFree | Preallocated)
            || matches!(self, ReadNone | ReadOnly | WriteOnly)
    }

    pub fn describes_functions(self) -> bool {
        use AttrKind::*;
        !(matches!(self, AllocAlign | AllocPtr | ByRef | ByVal | Captures | DeadOnReturn)
            || matches!(self, DeadOnUnwind | Dereferenceable | DereferenceableOrNull | ElementType)
            || matches!(self, ImmArg | InAlloca | Initializes | InReg | Nest | NoAlias | NoCapture)
            || matches!(self, NoExt | NoFpClass | NonNull | NoUndef | Range | Returned | SignExt)
            || matches!(self, SRet | SwiftAsync | SwiftError | SwiftSelf | Writable | ZeroExt))
    }
}

// In these tables a word that covers others comes before them, which gives the shortest spelling.
const ALLOCATION_KINDS: &[(&str, u64)] = &[
    ("alloc", 1),
    ("realloc", 2),
    ("free", 4),
    ("uninitialized", 8),
    ("zeroed", 16),
    ("aligned", 32),
];

const FLOAT_CLASSES: &[(&str, u64)] = &[
    ("all", 0x3ff),
    ("nan", 0x3),
    ("snan", 0x1),
    ("qnan", 0x2),
    ("inf", 0x204),
    ("ninf", 0x4),
    ("pinf", 0x200),
    ("zero", 0x60),
    ("nzero", 0x20),
    ("pzero", 0x40),
    ("sub", 0x90),
    ("nsub", 0x10),
    ("psub", 0x80),
    ("norm", 0x108),
    ("nnorm", 0x8),
    ("pnorm", 0x100),
];

const UNWIND_TABLE_KINDS: &[(&str, u64)] = &[("sync", 1), ("async", 2)];

pub const CAPTURE_COMPONENTS: &[(&str, u64)] =
    &[("address", 3), ("address_is_null", 1), ("provenance", 12), ("read_provenance", 4)];

keywords! {
    pub enum MemoryAccess {
        None = b"none",
        Read = b"read",
        Write = b"write",
        ReadWrite = b"readwrite",
    }
}

impl MemoryAccess {
    pub fn reads(self) -> bool {
        matches!(self, Self::Read | Self::ReadWrite)
    }

    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::ReadWrite)
    }
}

keywords! {
    pub enum MemoryKind {
        Argument = b"argmem",
        Inaccessible = b"inaccessiblemem",
        Errno = b"errnomem",
        Target0 = b"target_mem0",
        Target1 = b"target_mem1",
    }
}

/// The `memory` attribute as it was written, since older versions know fewer kinds of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemoryEffects {
    pub other: MemoryAccess,
    /// Indexed by [`MemoryKind`].
    pub stated: [Option<MemoryAccess>; MemoryKind::ALL.len()],
}

impl MemoryEffects {
    pub fn of(&self, kind: MemoryKind) -> MemoryAccess {
        self.stated[kind as usize].unwrap_or(self.other)
    }
}

impl Attribute {
    pub const fn flag(kind: AttrKind) -> Self {
        Self::Known(kind, AttrValue::None)
    }

    pub fn kind(&self) -> Option<AttrKind> {
        match self {
            Self::Known(kind, _) => Some(*kind),
            _ => None,
        }
    }
}

impl AttrSet {
    #[inline]
    pub fn get(self, cx: &Context, kind: AttrKind) -> Option<&AttrValue> {
        cx[self].iter().find_map(|attribute| match attribute {
            Attribute::Known(found, value) if *found == kind => Some(value),
            _ => None,
        })
    }

    #[inline]
    pub fn has(self, cx: &Context, kind: AttrKind) -> bool {
        self.get(cx, kind).is_some()
    }

    pub fn int(self, cx: &Context, kind: AttrKind) -> Option<u64> {
        match self.get(cx, kind)? {
            AttrValue::Int(value) => Some(*value),
            _ => None,
        }
    }

    pub fn ty(self, cx: &Context, kind: AttrKind) -> Option<Type> {
        match self.get(cx, kind)? {
            AttrValue::Type(ty) => Some(*ty),
            _ => None,
        }
    }

    /// The value of the string attribute `key`; empty if it has none.
    pub fn string<'cx>(self, cx: &'cx Context, key: &str) -> Option<&'cx [u8]> {
        cx[self].iter().find_map(|attribute| match *attribute {
            Attribute::String(found, value) if &cx[found] == key.as_bytes() => {
                Some(value.map_or(&[][..], |value| &cx[value]))
            }
            _ => None,
        })
    }

    pub fn filtered(self, cx: &Context, keep: impl FnMut(&&Attribute) -> bool) -> Self {
        cx.intern(cx[self].iter().filter(keep).cloned().collect::<Vec<_>>().as_slice())
    }
}
