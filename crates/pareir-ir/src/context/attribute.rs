//! Attributes of functions, results and parameters.

use crate::{Const, Name, Type};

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
    /// `dead_on_return(8)`, or no parentheses for all the bytes that there are.
    OptionalBytes,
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
    /// `denormal_fpenv(ieee|dynamic, float: preservesign)`, held as [`DenormalModes::code`].
    Denormals,
    /// `nofpclass(nan inf)`, or no parentheses at all.
    Words(&'static [(&'static str, u64)]),
    /// `allockind("alloc,zeroed")`
    QuotedWords(&'static [(&'static str, u64)]),
}

macro_rules! attributes {
    ($($variant:ident = $text:literal => $code:literal $(as $syntax:expr)?,)*) => {
        keywords! { pub enum AttrKind { $($variant = $text => $code,)* } }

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
    Align = b"align" => 1 as Alignment,
    AlignStack = b"alignstack" => 25 as Int,
    AllocAlign = b"allocalign" => 80,
    AllocKind = b"allockind" => 82 as QuotedWords(ALLOCATION_KINDS),
    AllocPtr = b"allocptr" => 81,
    AllocSize = b"allocsize" => 51 as Pair,
    AlwaysInline = b"alwaysinline" => 2,
    ArgMemOnly = b"argmemonly" => 45,
    Builtin = b"builtin" => 35,
    ByRef = b"byref" => 69 as Type,
    ByVal = b"byval" => 3 as Type,
    Captures = b"captures" => 102 as Captures,
    Cold = b"cold" => 36,
    Convergent = b"convergent" => 43,
    CoroElideSafe = b"coro_elide_safe" => 98,
    CoroOnlyDestroyWhenComplete = b"coro_only_destroy_when_complete" => 90,
    DeadOnReturn = b"dead_on_return" => 103 as OptionalBytes,
    DeadOnUnwind = b"dead_on_unwind" => 91,
    DenormalFpEnv = b"denormal_fpenv" => 106 as Denormals,
    Dereferenceable = b"dereferenceable" => 41 as Int,
    DereferenceableOrNull = b"dereferenceable_or_null" => 42 as Int,
    DisableSanitizerInstrumentation = b"disable_sanitizer_instrumentation" => 78,
    ElementType = b"elementtype" => 77 as Type,
    Flatten = b"flatten" => 108,
    FnRetThunkExtern = b"fn_ret_thunk_extern" => 84,
    Hot = b"hot" => 72,
    HybridPatchable = b"hybrid_patchable" => 95,
    ImmArg = b"immarg" => 60,
    InaccessibleMemOnly = b"inaccessiblememonly" => 49,
    InaccessibleMemOrArgMemOnly = b"inaccessiblemem_or_argmemonly" => 50,
    InAlloca = b"inalloca" => 38 as Type,
    Initializes = b"initializes" => 94 as Ranges,
    InlineHint = b"inlinehint" => 4,
    InReg = b"inreg" => 5,
    JumpTable = b"jumptable" => 40,
    Memory = b"memory" => 86 as Memory,
    MinSize = b"minsize" => 6,
    MustProgress = b"mustprogress" => 70,
    Naked = b"naked" => 7,
    Nest = b"nest" => 8,
    NoAlias = b"noalias" => 9,
    NoBuiltin = b"nobuiltin" => 10,
    NoCallback = b"nocallback" => 71,
    NoCapture = b"nocapture" => 11,
    NoCfCheck = b"nocf_check" => 56,
    NoCreateUndefOrPoison = b"nocreateundeforpoison" => 105,
    NoDivergenceSource = b"nodivergencesource" => 100,
    NoDuplicate = b"noduplicate" => 12,
    NoExt = b"noext" => 99,
    NoFpClass = b"nofpclass" => 87 as Words(FLOAT_CLASSES),
    NoFree = b"nofree" => 62,
    NoImplicitFloat = b"noimplicitfloat" => 13,
    NoInline = b"noinline" => 14,
    NoIpa = b"noipa" => 109,
    NoMerge = b"nomerge" => 66,
    NonLazyBind = b"nonlazybind" => 15,
    NonNull = b"nonnull" => 39,
    NoOutline = b"nooutline" => 107,
    NoProfile = b"noprofile" => 73,
    NoRecurse = b"norecurse" => 48,
    NoRedZone = b"noredzone" => 16,
    NoReturn = b"noreturn" => 17,
    NoSanitizeBounds = b"nosanitize_bounds" => 79,
    NoSanitizeCoverage = b"nosanitize_coverage" => 76,
    NoSync = b"nosync" => 63,
    NoUndef = b"noundef" => 68,
    NoUnwind = b"nounwind" => 18,
    NullPointerIsValid = b"null_pointer_is_valid" => 67,
    OptDebug = b"optdebug" => 88,
    OptForFuzzing = b"optforfuzzing" => 57,
    OptNone = b"optnone" => 37,
    OptSize = b"optsize" => 19,
    Preallocated = b"preallocated" => 65 as Type,
    PresplitCoroutine = b"presplitcoroutine" => 83,
    Range = b"range" => 92 as Range,
    ReadNone = b"readnone" => 20,
    ReadOnly = b"readonly" => 21,
    Returned = b"returned" => 22,
    ReturnsTwice = b"returns_twice" => 23,
    SafeStack = b"safestack" => 44,
    SanitizeAddress = b"sanitize_address" => 30,
    SanitizeAllocToken = b"sanitize_alloc_token" => 104,
    SanitizeHwAddress = b"sanitize_hwaddress" => 55,
    SanitizeMemory = b"sanitize_memory" => 32,
    SanitizeMemTag = b"sanitize_memtag" => 64,
    SanitizeNumericalStability = b"sanitize_numerical_stability" => 93,
    SanitizeRealtime = b"sanitize_realtime" => 96,
    SanitizeRealtimeBlocking = b"sanitize_realtime_blocking" => 97,
    SanitizeThread = b"sanitize_thread" => 31,
    SanitizeType = b"sanitize_type" => 101,
    ShadowCallStack = b"shadowcallstack" => 58,
    SignExt = b"signext" => 24,
    SkipProfile = b"skipprofile" => 85,
    Speculatable = b"speculatable" => 53,
    SpeculativeLoadHardening = b"speculative_load_hardening" => 59,
    SRet = b"sret" => 29 as Type,
    Ssp = b"ssp" => 26,
    SspReq = b"sspreq" => 27,
    SspStrong = b"sspstrong" => 28,
    StrictFp = b"strictfp" => 54,
    SwiftAsync = b"swiftasync" => 75,
    SwiftError = b"swifterror" => 47,
    SwiftSelf = b"swiftself" => 46,
    UwTable = b"uwtable" => 33 as Words(UNWIND_TABLE_KINDS),
    VScaleRange = b"vscale_range" => 74 as Pair,
    WillReturn = b"willreturn" => 61,
    Writable = b"writable" => 89,
    WriteOnly = b"writeonly" => 52,
    ZeroExt = b"zeroext" => 34,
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
        None = b"none" => 0,
        Read = b"read" => 1,
        Write = b"write" => 2,
        ReadWrite = b"readwrite" => 3,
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

    /// The same effects, with only those kinds stated that differ from other memory.
    pub fn shortest(self) -> Self {
        let stated = self.stated.map(|stated| stated.filter(|&access| access != self.other));
        Self { stated, ..self }
    }
}

keywords! {
    pub enum DenormalMode {
        Ieee = b"ieee" => 0,
        PreserveSign = b"preservesign" => 1,
        PositiveZero = b"positivezero" => 2,
        Dynamic = b"dynamic" => 3,
    }
}

/// The argument of `denormal_fpenv`. Each pair is the mode of results, then that of operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DenormalModes {
    /// The modes for every type but `float`.
    pub default: [DenormalMode; 2],
    pub float: [DenormalMode; 2],
}

impl DenormalModes {
    pub const IEEE: [DenormalMode; 2] = [DenormalMode::Ieee; 2];

    /// Two bits for each mode, from the lowest.
    pub fn code(self) -> u64 {
        let modes = self.default.into_iter().chain(self.float);
        modes.rev().fold(0, |code, mode| code << 2 | mode.code())
    }

    pub fn from_code(code: u8) -> Self {
        let mode = |shift: u8| DenormalMode::ALL[usize::from(code >> shift & 3)];
        Self { default: [mode(0), mode(2)], float: [mode(4), mode(6)] }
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
