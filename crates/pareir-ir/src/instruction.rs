//! Operations, and the order of their operands.

use std::num::NonZeroU8;

use crate::*;

/// An operation with all of its fixed properties. Each variant lists its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// `[value?]`
    Ret,
    /// `[destination]` or `[condition, then, else]`
    Br,
    /// `[value, default, (constant, destination)*]`
    Switch,
    /// `[address, destination*]`
    IndirectBr,
    /// As [`Self::Call`], then `[normal, unwind]`.
    Invoke(Call),
    /// As [`Self::Call`], then `[default, indirect*]`.
    CallBr(Call),
    /// `[exception]`
    Resume,
    Unreachable,
    /// `[pad, unwind?]`
    CleanupRet,
    /// `[pad, destination]`
    CatchRet,
    /// `[parent, handler*, unwind?]`
    CatchSwitch {
        unwinds_to_caller: bool,
    },

    FNeg,
    Binary(BinaryOp),
    Cast(CastOp),
    ICmp(IntPredicate),
    FCmp(FloatPredicate),
    /// `[condition, then, else]`
    Select,
    Freeze,
    /// `[(value, block)*]`
    Phi,
    /// `[vector, index]`
    ExtractElement,
    /// `[vector, element, index]`
    InsertElement,
    /// `[first, second, mask]`
    ShuffleVector,
    /// `[aggregate]`
    ExtractValue(Indices),
    /// `[aggregate, member]`
    InsertValue(Indices),

    /// `[count?]`
    Alloca(Allocation),
    /// `[address]`
    Load(Access),
    /// `[value, address]`
    Store(Access),
    Fence(Access),
    /// `[address, expected, new]`
    CmpXchg {
        access: Access,
        failure: AtomicOrdering,
        weak: bool,
    },
    /// `[address, value]`
    AtomicRmw(RmwOp, Access),
    /// `[base, index*]`, with the source element type.
    Gep(Type),

    /// `[callee, argument*, bundle operand*]`. A value passed for a `metadata` parameter stands
    /// for that value wrapped as metadata.
    Call(Call),
    /// `[list]`
    VaArg,
    /// `[clause*]`; a clause of array type is a filter.
    LandingPad {
        cleanup: bool,
    },
    /// `[catchswitch, argument*]`
    CatchPad,
    /// `[parent, argument*]`
    CleanupPad,
    /// A debug record or debug intrinsic. It is not code: nothing may be decided by it.
    Debug(DebugOp),
}

impl Op {
    #[inline]
    pub fn is_terminator(self) -> bool {
        use Op::*;
        matches!(self, Ret | Br | Switch | IndirectBr | Invoke(_) | CallBr(_) | Resume)
            || matches!(self, Unreachable | CleanupRet | CatchRet | CatchSwitch { .. })
    }

    /// Whether this starts a block that is entered by unwinding.
    #[inline]
    pub fn is_pad(self) -> bool {
        use Op::*;
        matches!(self, LandingPad { .. } | CatchPad | CleanupPad | CatchSwitch { .. })
    }

    #[inline]
    pub fn is_debug(self) -> bool {
        matches!(self, Op::Debug(_))
    }

    /// Unlike a debug intrinsic, a record may stand before a pad or after a `musttail` call.
    #[inline]
    pub fn is_debug_record(self) -> bool {
        matches!(self, Op::Debug(DebugOp { call: None, .. }))
    }

    #[inline]
    pub fn call(self) -> Option<Call> {
        match self {
            Op::Call(call) | Op::Invoke(call) | Op::CallBr(call) => Some(call),
            _ => None,
        }
    }

    pub fn keyword(self) -> &'static str {
        match self {
            Op::Ret => "ret",
            Op::Br => "br",
            Op::Switch => "switch",
            Op::IndirectBr => "indirectbr",
            Op::Invoke(_) => "invoke",
            Op::CallBr(_) => "callbr",
            Op::Resume => "resume",
            Op::Unreachable => "unreachable",
            Op::CleanupRet => "cleanupret",
            Op::CatchRet => "catchret",
            Op::CatchSwitch { .. } => "catchswitch",
            Op::FNeg => "fneg",
            Op::Binary(op) => op.keyword(),
            Op::Cast(op) => op.keyword(),
            Op::ICmp(_) => "icmp",
            Op::FCmp(_) => "fcmp",
            Op::Select => "select",
            Op::Freeze => "freeze",
            Op::Phi => "phi",
            Op::ExtractElement => "extractelement",
            Op::InsertElement => "insertelement",
            Op::ShuffleVector => "shufflevector",
            Op::ExtractValue(_) => "extractvalue",
            Op::InsertValue(_) => "insertvalue",
            Op::Alloca(_) => "alloca",
            Op::Load(_) => "load",
            Op::Store(_) => "store",
            Op::Fence(_) => "fence",
            Op::CmpXchg { .. } => "cmpxchg",
            Op::AtomicRmw(..) => "atomicrmw",
            Op::Gep(_) => "getelementptr",
            Op::Call(_) => "call",
            Op::VaArg => "va_arg",
            Op::LandingPad { .. } => "landingpad",
            Op::CatchPad => "catchpad",
            Op::CleanupPad => "cleanuppad",
            Op::Debug(debug) => debug.kind.keyword(),
        }
    }
}

bitflags::bitflags! {
    /// Promises about an operation. Dropping any of them is always legal.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u16 {
        const NUW = 1;
        const NSW = 1 << 1;
        const EXACT = 1 << 2;
        const DISJOINT = 1 << 3;
        const NNEG = 1 << 4;
        const SAMESIGN = 1 << 5;
        const NUSW = 1 << 6;
        /// Includes [`Self::NUSW`], which it implies: test it with `contains`.
        const INBOUNDS = 1 << 7 | Self::NUSW.bits();
        const REASSOC = 1 << 8;
        const NNAN = 1 << 9;
        const NINF = 1 << 10;
        const NSZ = 1 << 11;
        const ARCP = 1 << 12;
        const CONTRACT = 1 << 13;
        const AFN = 1 << 14;
        const FAST = 0x7f << 8;
    }
}

impl Flags {
    /// In the order of writing; a word that covers others comes before them.
    pub const KEYWORDS: &[(&str, Flags)] = &[
        ("inbounds", Self::INBOUNDS),
        ("nusw", Self::NUSW),
        ("nuw", Self::NUW),
        ("nsw", Self::NSW),
        ("exact", Self::EXACT),
        ("disjoint", Self::DISJOINT),
        ("nneg", Self::NNEG),
        ("samesign", Self::SAMESIGN),
        ("fast", Self::FAST),
        ("reassoc", Self::REASSOC),
        ("nnan", Self::NNAN),
        ("ninf", Self::NINF),
        ("nsz", Self::NSZ),
        ("arcp", Self::ARCP),
        ("contract", Self::CONTRACT),
        ("afn", Self::AFN),
    ];

    #[inline]
    pub fn from_keyword(word: &[u8]) -> Option<Self> {
        Some(Self::KEYWORDS.iter().find(|(keyword, _)| keyword.as_bytes() == word)?.1)
    }

    /// The flags that `op` can carry.
    pub fn allowed_on(op: Op) -> Self {
        use BinaryOp::*;
        match op {
            Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(CastOp::Trunc) => Self::NUW | Self::NSW,
            Op::Binary(UDiv | SDiv | LShr | AShr) => Self::EXACT,
            Op::Binary(Or) => Self::DISJOINT,
            Op::Cast(CastOp::ZExt | CastOp::UIToFP) => Self::NNEG,
            Op::ICmp(_) => Self::SAMESIGN,
            Op::Gep(_) => Self::INBOUNDS | Self::NUW,
            Op::Binary(FAdd | FSub | FMul | FDiv | FRem)
            | Op::Cast(CastOp::FPTrunc | CastOp::FPExt)
            | Op::FNeg
            | Op::FCmp(_)
            | Op::Select
            | Op::Phi
            | Op::Call(_) => Self::FAST,
            _ => Self::empty(),
        }
    }
}

/// A power of two, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(NonZeroU8);

impl Align {
    pub const ONE: Self = Self(NonZeroU8::MIN);

    pub fn new(bytes: u64) -> Option<Self> {
        (bytes.is_power_of_two() && bytes <= 1 << 32)
            .then(|| Self(NonZeroU8::MIN.saturating_add(bytes.ilog2() as u8)))
    }

    pub fn bytes(self) -> u64 {
        1 << (self.0.get() - 1)
    }

    /// What is known of an address `offset` bytes from one with this alignment.
    pub fn at_offset(self, offset: u64) -> Self {
        Self::new(offset & offset.wrapping_neg()).map_or(self, |lowest_bit| self.min(lowest_bit))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Allocation {
    pub ty: Type,
    pub align: Option<Align>,
    pub in_alloca: bool,
    pub swift_error: bool,
}

/// How memory is touched. Without `align`, the type's ABI alignment holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Access {
    pub align: Option<Align>,
    pub volatile: bool,
    pub ordering: Option<AtomicOrdering>,
    pub scope: Option<Name>,
}

impl Access {
    pub fn aligned(align: Align) -> Self {
        Self { align: Some(align), ..Self::default() }
    }

    /// Neither volatile nor atomic.
    pub fn is_simple(self) -> bool {
        !self.volatile && self.ordering.is_none()
    }

    /// Neither volatile nor ordered with other accesses.
    pub fn is_unordered(self) -> bool {
        !self.volatile && self.ordering <= Some(AtomicOrdering::Unordered)
    }
}

/// A statement about a source variable or label; the instruction's location is its `DILocation`.
///
/// Operands: `[label]` for a label, `[variable, expression, id, address, address expression,
/// value*]` for an assignment, and otherwise `[variable, expression, value*]`. There is one value
/// unless `arg_list` is set. A lost value or address may be a metadata operand, the empty node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DebugOp {
    pub kind: DebugKind,
    pub arg_list: bool,
    /// Present in the dialect that writes these as calls to `llvm.dbg.*`.
    pub call: Option<Call>,
}

keywords! {
    pub enum DebugKind {
        Value = b"dbg_value",
        Declare = b"dbg_declare",
        DeclareValue = b"dbg_declare_value",
        Assign = b"dbg_assign",
        Label = b"dbg_label",
        Addr = b"dbg_addr",
    }
}

impl DebugKind {
    /// The position of the first `value` operand.
    pub fn first_value(self) -> usize {
        match self {
            Self::Label => 1,
            Self::Assign => 5,
            _ => 2,
        }
    }

    pub fn intrinsic_name(self) -> &'static str {
        match self {
            Self::Value => "llvm.dbg.value",
            Self::Declare => "llvm.dbg.declare",
            Self::DeclareValue => "llvm.dbg.declare_value",
            Self::Assign => "llvm.dbg.assign",
            Self::Label => "llvm.dbg.label",
            Self::Addr => "llvm.dbg.addr",
        }
    }
}

keywords! {
    pub enum BinaryOp {
        Add = b"add",
        Sub = b"sub",
        Mul = b"mul",
        UDiv = b"udiv",
        SDiv = b"sdiv",
        URem = b"urem",
        SRem = b"srem",
        Shl = b"shl",
        LShr = b"lshr",
        AShr = b"ashr",
        And = b"and",
        Or = b"or",
        Xor = b"xor",
        FAdd = b"fadd",
        FSub = b"fsub",
        FMul = b"fmul",
        FDiv = b"fdiv",
        FRem = b"frem",
    }
}

keywords! {
    pub enum CastOp {
        Trunc = b"trunc",
        ZExt = b"zext",
        SExt = b"sext",
        FPToUI = b"fptoui",
        FPToSI = b"fptosi",
        UIToFP = b"uitofp",
        SIToFP = b"sitofp",
        FPTrunc = b"fptrunc",
        FPExt = b"fpext",
        PtrToInt = b"ptrtoint",
        IntToPtr = b"inttoptr",
        BitCast = b"bitcast",
        AddrSpaceCast = b"addrspacecast",
        PtrToAddr = b"ptrtoaddr",
    }
}

keywords! {
    pub enum IntPredicate {
        Eq = b"eq",
        Ne = b"ne",
        Ugt = b"ugt",
        Uge = b"uge",
        Ult = b"ult",
        Ule = b"ule",
        Sgt = b"sgt",
        Sge = b"sge",
        Slt = b"slt",
        Sle = b"sle",
    }
}

keywords! {
    pub enum FloatPredicate {
        False = b"false",
        Oeq = b"oeq",
        Ogt = b"ogt",
        Oge = b"oge",
        Olt = b"olt",
        Ole = b"ole",
        One = b"one",
        Ord = b"ord",
        Uno = b"uno",
        Ueq = b"ueq",
        Ugt = b"ugt",
        Uge = b"uge",
        Ult = b"ult",
        Ule = b"ule",
        Une = b"une",
        True = b"true",
    }
}

keywords! {
    pub enum AtomicOrdering {
        Unordered = b"unordered",
        Monotonic = b"monotonic",
        Acquire = b"acquire",
        Release = b"release",
        AcqRel = b"acq_rel",
        SeqCst = b"seq_cst",
    }
}

keywords! {
    pub enum RmwOp {
        Xchg = b"xchg",
        Add = b"add",
        Sub = b"sub",
        And = b"and",
        Nand = b"nand",
        Or = b"or",
        Xor = b"xor",
        Max = b"max",
        Min = b"min",
        UMax = b"umax",
        UMin = b"umin",
        FAdd = b"fadd",
        FSub = b"fsub",
        FMax = b"fmax",
        FMin = b"fmin",
        UIncWrap = b"uinc_wrap",
        UDecWrap = b"udec_wrap",
        USubCond = b"usub_cond",
        USubSat = b"usub_sat",
        FMaximum = b"fmaximum",
        FMinimum = b"fminimum",
    }
}
