//! Operations, and the order of their operands.

use std::num::NonZeroU8;

use crate::{Call, Context, FunctionType, Indices, Name, Type};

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
    /// `[callee, argument*, bundle operand*, normal, unwind]`
    Invoke(Call),
    /// `[callee, argument*, bundle operand*, default, indirect*]`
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
    /// The keywords in the order of writing. A word that covers others comes before them.
    pub const KEYWORDS: &[(&str, Flags)] = &[
        ("inbounds", Self::INBOUNDS),
        ("nusw", Self::NUSW),
        ("nuw", Self::NUW),
        ("nsw", Self::NSW),
        ("exact", Self::EXACT),
        ("disjoint", Self::DISJOINT),
        ("samesign", Self::SAMESIGN),
        ("fast", Self::FAST),
        ("reassoc", Self::REASSOC),
        ("nnan", Self::NNAN),
        ("ninf", Self::NINF),
        ("nsz", Self::NSZ),
        ("arcp", Self::ARCP),
        ("contract", Self::CONTRACT),
        ("afn", Self::AFN),
        ("nneg", Self::NNEG),
    ];

    #[inline]
    pub fn from_keyword(word: &[u8]) -> Option<Self> {
        let &(_, flags) = Self::KEYWORDS.iter().find(|(keyword, _)| keyword.as_bytes() == word)?;
        Some(flags)
    }

    /// The flags that `op` can carry.
    pub fn allowed_on(op: Op) -> Self {
        use BinaryOp::*;
        match op {
            Op::Binary(Add | Sub | Mul | Shl) | Op::Cast(CastOp::Trunc) => Self::NUW | Self::NSW,
            Op::Binary(UDiv | SDiv | LShr | AShr) => Self::EXACT,
            Op::Binary(Or) => Self::DISJOINT,
            Op::Cast(CastOp::ZExt) => Self::NNEG,
            Op::Cast(CastOp::UIToFP) => Self::NNEG | Self::FAST,
            Op::ICmp(_) => Self::SAMESIGN,
            Op::Gep(_) => Self::INBOUNDS | Self::NUW,
            Op::Binary(FAdd | FSub | FMul | FDiv | FRem)
            | Op::Cast(CastOp::FPTrunc | CastOp::FPExt | CastOp::SIToFP)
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
    /// Each lane of a vector is atomic on its own. Only `atomicrmw` can say so.
    pub elementwise: bool,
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

    /// How many operands the text has.
    pub fn written_operands(self) -> usize {
        self.first_value() + usize::from(self != Self::Label)
    }

    /// The kind that a declaration stands for. The forms of much older versions of LLVM have none,
    /// and stay ordinary functions.
    pub fn of_intrinsic(name: &[u8], function: &FunctionType) -> Option<Self> {
        let kind = *Self::ALL.iter().find(|kind| kind.intrinsic_name().as_bytes() == name)?;
        let is_current = function.params.len() == kind.written_operands()
            && function.params.iter().all(|&ty| ty == Type::METADATA)
            && function.result == Type::VOID
            && !function.variadic;
        is_current.then_some(kind)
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
        Add = b"add" => 0,
        Sub = b"sub" => 1,
        Mul = b"mul" => 2,
        UDiv = b"udiv" => 3,
        SDiv = b"sdiv" => 4,
        URem = b"urem" => 5,
        SRem = b"srem" => 6,
        Shl = b"shl" => 7,
        LShr = b"lshr" => 8,
        AShr = b"ashr" => 9,
        And = b"and" => 10,
        Or = b"or" => 11,
        Xor = b"xor" => 12,
        FAdd = b"fadd" => 0,
        FSub = b"fsub" => 1,
        FMul = b"fmul" => 2,
        FDiv = b"fdiv" => 4,
        FRem = b"frem" => 6,
    }
}

keywords! {
    pub enum CastOp {
        Trunc = b"trunc" => 0,
        ZExt = b"zext" => 1,
        SExt = b"sext" => 2,
        FPToUI = b"fptoui" => 3,
        FPToSI = b"fptosi" => 4,
        UIToFP = b"uitofp" => 5,
        SIToFP = b"sitofp" => 6,
        FPTrunc = b"fptrunc" => 7,
        FPExt = b"fpext" => 8,
        PtrToInt = b"ptrtoint" => 9,
        IntToPtr = b"inttoptr" => 10,
        BitCast = b"bitcast" => 11,
        AddrSpaceCast = b"addrspacecast" => 12,
        PtrToAddr = b"ptrtoaddr" => 13,
        ByteCast = b"bitcast" => 11,
    }
}

impl CastOp {
    /// The cast that a reader makes of this one. A `bitcast` to or from a byte type becomes a
    /// [`Self::ByteCast`]: it can make or unmake a pointer and change the size, and passes count
    /// on a [`Self::BitCast`] to do neither.
    #[inline]
    pub fn between(self, cx: &Context, from: Type, to: Type) -> Self {
        match self {
            Self::BitCast if cx.is_bytes(from) || cx.is_bytes(to) => Self::ByteCast,
            _ => self,
        }
    }
}

keywords! {
    pub enum IntPredicate {
        Eq = b"eq" => 32,
        Ne = b"ne" => 33,
        Ugt = b"ugt" => 34,
        Uge = b"uge" => 35,
        Ult = b"ult" => 36,
        Ule = b"ule" => 37,
        Sgt = b"sgt" => 38,
        Sge = b"sge" => 39,
        Slt = b"slt" => 40,
        Sle = b"sle" => 41,
    }
}

keywords! {
    pub enum FloatPredicate {
        False = b"false" => 0,
        Oeq = b"oeq" => 1,
        Ogt = b"ogt" => 2,
        Oge = b"oge" => 3,
        Olt = b"olt" => 4,
        Ole = b"ole" => 5,
        One = b"one" => 6,
        Ord = b"ord" => 7,
        Uno = b"uno" => 8,
        Ueq = b"ueq" => 9,
        Ugt = b"ugt" => 10,
        Uge = b"uge" => 11,
        Ult = b"ult" => 12,
        Ule = b"ule" => 13,
        Une = b"une" => 14,
        True = b"true" => 15,
    }
}

keywords! {
    pub enum AtomicOrdering {
        Unordered = b"unordered" => 1,
        Monotonic = b"monotonic" => 2,
        Acquire = b"acquire" => 3,
        Release = b"release" => 4,
        AcqRel = b"acq_rel" => 5,
        SeqCst = b"seq_cst" => 6,
    }
}

keywords! {
    pub enum RmwOp {
        Xchg = b"xchg" => 0,
        Add = b"add" => 1,
        Sub = b"sub" => 2,
        And = b"and" => 3,
        Nand = b"nand" => 4,
        Or = b"or" => 5,
        Xor = b"xor" => 6,
        Max = b"max" => 7,
        Min = b"min" => 8,
        UMax = b"umax" => 9,
        UMin = b"umin" => 10,
        FAdd = b"fadd" => 11,
        FSub = b"fsub" => 12,
        FMax = b"fmax" => 13,
        FMin = b"fmin" => 14,
        UIncWrap = b"uinc_wrap" => 15,
        UDecWrap = b"udec_wrap" => 16,
        USubCond = b"usub_cond" => 17,
        USubSat = b"usub_sat" => 18,
        FMaximum = b"fmaximum" => 19,
        FMinimum = b"fminimum" => 20,
        FMaximumNum = b"fmaximumnum" => 21,
        FMinimumNum = b"fminimumnum" => 22,
    }
}
