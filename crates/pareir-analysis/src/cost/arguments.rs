//! Sorts values by what it takes to put them in a register.

use pareir_ir::{ConstKind, Context, Value};

/// What a call passes, as far as its size depends on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ArgumentKind {
    /// A value worked out at run time.
    Register,
    Undefined,
    Zero,
    /// A number that fits 8 bits.
    Small,
    /// A number that fits 32 bits.
    Wide,
    Huge,
    /// An address, or a constant that is loaded from one.
    Symbol,
}

impl ArgumentKind {
    #[inline]
    pub fn of(cx: &Context, value: Value) -> Self {
        let Some(constant) = value.as_const() else { return Self::Register };
        match (&cx[constant].kind, cx.signed_value(constant)) {
            (ConstKind::Undef | ConstKind::Poison | ConstKind::None, _) => Self::Undefined,
            (ConstKind::Null | ConstKind::Zero | ConstKind::Float(0), _) | (_, Some(0)) => {
                Self::Zero
            }
            (_, Some(-0x80..0x80)) => Self::Small,
            (_, Some(-0x8000_0000..0x1_0000_0000)) => Self::Wide,
            (_, Some(_)) => Self::Huge,
            _ => Self::Symbol,
        }
    }
}
