//! The IR's keywords, as enums that can grow.

use std::fmt;

use pareir_ir as ir;

/// Declares the public twin of an enum of the IR, which is free to change. After `and` come
/// variants that only the IR tells apart.
macro_rules! mirrored {
    (
        $(#[$meta:meta])*
        $name:ident { $($variant:ident = $keyword:literal,)* }
        $(and $inner:ident => $outer:ident)?
    ) => {
        $(#[$meta])*
        ///
        /// It displays as its keyword.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", $keyword, "`")] $variant,)*
        }

        impl $name {
            #[inline]
            pub(crate) fn of(inner: ir::$name) -> Self {
                match inner {
                    $(ir::$name::$variant => Self::$variant,)*
                    $(ir::$name::$inner => Self::$outer,)?
                }
            }

            pub(crate) fn inner(self) -> ir::$name {
                match self {
                    $(Self::$variant => ir::$name::$variant,)*
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.inner().keyword())
            }
        }
    };
}

mirrored! {
    /// An operation on two values of one type.
    BinaryOp {
        Add = "add",
        Sub = "sub",
        Mul = "mul",
        UDiv = "udiv",
        SDiv = "sdiv",
        URem = "urem",
        SRem = "srem",
        Shl = "shl",
        LShr = "lshr",
        AShr = "ashr",
        And = "and",
        Or = "or",
        Xor = "xor",
        FAdd = "fadd",
        FSub = "fsub",
        FMul = "fmul",
        FDiv = "fdiv",
        FRem = "frem",
    }
}

mirrored! {
    /// A conversion.
    CastOp {
        Trunc = "trunc",
        ZExt = "zext",
        SExt = "sext",
        FPToUI = "fptoui",
        FPToSI = "fptosi",
        UIToFP = "uitofp",
        SIToFP = "sitofp",
        FPTrunc = "fptrunc",
        FPExt = "fpext",
        PtrToInt = "ptrtoint",
        PtrToAddr = "ptrtoaddr",
        IntToPtr = "inttoptr",
        BitCast = "bitcast",
        AddrSpaceCast = "addrspacecast",
    }
    and ByteCast => BitCast
}

mirrored! {
    /// What an `icmp` tests.
    IntPredicate {
        Eq = "eq",
        Ne = "ne",
        Ugt = "ugt",
        Uge = "uge",
        Ult = "ult",
        Ule = "ule",
        Sgt = "sgt",
        Sge = "sge",
        Slt = "slt",
        Sle = "sle",
    }
}

mirrored! {
    /// What an `fcmp` tests.
    FloatPredicate {
        False = "false",
        Oeq = "oeq",
        Ogt = "ogt",
        Oge = "oge",
        Olt = "olt",
        Ole = "ole",
        One = "one",
        Ord = "ord",
        Uno = "uno",
        Ueq = "ueq",
        Ugt = "ugt",
        Uge = "uge",
        Ult = "ult",
        Ule = "ule",
        Une = "une",
        True = "true",
    }
}

mirrored! {
    /// How an atomic access is ordered with others.
    AtomicOrdering {
        Unordered = "unordered",
        Monotonic = "monotonic",
        Acquire = "acquire",
        Release = "release",
        AcqRel = "acq_rel",
        SeqCst = "seq_cst",
    }
}

mirrored! {
    /// What an `atomicrmw` does.
    RmwOp {
        Xchg = "xchg",
        Add = "add",
        Sub = "sub",
        And = "and",
        Nand = "nand",
        Or = "or",
        Xor = "xor",
        Max = "max",
        Min = "min",
        UMax = "umax",
        UMin = "umin",
        FAdd = "fadd",
        FSub = "fsub",
        FMax = "fmax",
        FMin = "fmin",
        FMaximum = "fmaximum",
        FMinimum = "fminimum",
        FMaximumNum = "fmaximumnum",
        FMinimumNum = "fminimumnum",
        UIncWrap = "uinc_wrap",
        UDecWrap = "udec_wrap",
        USubCond = "usub_cond",
        USubSat = "usub_sat",
    }
}

mirrored! {
    /// A format of floating-point numbers.
    FloatKind {
        Half = "half",
        BFloat = "bfloat",
        Float = "float",
        Double = "double",
        Fp128 = "fp128",
        X86Fp80 = "x86_fp80",
        PpcFp128 = "ppc_fp128",
    }
}

mirrored! {
    /// How the linker treats a symbol.
    Linkage {
        External = "external",
        Private = "private",
        Internal = "internal",
        AvailableExternally = "available_externally",
        LinkOnce = "linkonce",
        LinkOnceOdr = "linkonce_odr",
        Weak = "weak",
        WeakOdr = "weak_odr",
        Common = "common",
        Appending = "appending",
        ExternWeak = "extern_weak",
    }
}

mirrored! {
    /// Whether other shared objects can see a symbol.
    Visibility {
        Default = "default",
        Hidden = "hidden",
        Protected = "protected",
    }
}
