//! The intrinsics that pareir tells apart.

macro_rules! intrinsics {
    ($($variant:ident = $text:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Intrinsic {
            $($variant,)*
            /// Any other `llvm.*` function. Only its attributes say what it does.
            Other,
        }

        impl Intrinsic {
            pub const ALL: &[Self] = &[$(Self::$variant,)* Self::Other];
        }

        const INTRINSICS: &[(Intrinsic, &str)] = &[$((Intrinsic::$variant, $text),)*];
    };
}

// A name comes before the shorter ones that it starts with.
intrinsics! {
    Assume = "assume",
    LifetimeEnd = "lifetime.end",
    LifetimeStart = "lifetime.start",
    MemcpyAtomic = "memcpy.element.unordered.atomic",
    MemcpyInline = "memcpy.inline",
    Memcpy = "memcpy",
    MemmoveAtomic = "memmove.element.unordered.atomic",
    Memmove = "memmove",
    MemsetAtomic = "memset.element.unordered.atomic",
    MemsetInline = "memset.inline",
    Memset = "memset",
    StructuredAlloca = "structured.alloca",
    StructuredGep = "structured.gep",
}

impl Intrinsic {
    /// Recognizes a function's name, whatever type suffixes it has.
    pub fn from_name(name: &[u8]) -> Option<Self> {
        let name = name.strip_prefix(b"llvm.")?;
        let known = INTRINSICS
            .iter()
            .find(|(_, stem)| matches!(name.strip_prefix(stem.as_bytes()), Some([] | [b'.', ..])));
        Some(known.map_or(Self::Other, |&(intrinsic, _)| intrinsic))
    }
}
