//! Promises about an operation.

use std::fmt;
use std::ops::BitOr;

use pareir_ir as ir;

/// A set of promises about an operation. The default is the empty one, and `|` joins two.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Flags(pub(crate) ir::Flags);

impl Flags {
    /// `nuw`
    pub const NUW: Self = Self(ir::Flags::NUW);
    /// `nsw`
    pub const NSW: Self = Self(ir::Flags::NSW);
    /// `exact`
    pub const EXACT: Self = Self(ir::Flags::EXACT);
    /// `disjoint`
    pub const DISJOINT: Self = Self(ir::Flags::DISJOINT);
    /// `nneg`
    pub const NNEG: Self = Self(ir::Flags::NNEG);
    /// `samesign`
    pub const SAMESIGN: Self = Self(ir::Flags::SAMESIGN);
    /// `nusw`
    pub const NUSW: Self = Self(ir::Flags::NUSW);
    /// `inbounds`, which includes `nusw`
    pub const INBOUNDS: Self = Self(ir::Flags::INBOUNDS);
    /// `reassoc`
    pub const REASSOC: Self = Self(ir::Flags::REASSOC);
    /// `nnan`
    pub const NNAN: Self = Self(ir::Flags::NNAN);
    /// `ninf`
    pub const NINF: Self = Self(ir::Flags::NINF);
    /// `nsz`
    pub const NSZ: Self = Self(ir::Flags::NSZ);
    /// `arcp`
    pub const ARCP: Self = Self(ir::Flags::ARCP);
    /// `contract`
    pub const CONTRACT: Self = Self(ir::Flags::CONTRACT);
    /// `afn`
    pub const AFN: Self = Self(ir::Flags::AFN);
    /// `fast`, which is all of the fast-math flags
    pub const FAST: Self = Self(ir::Flags::FAST);

    /// Whether it has all of `other`.
    pub fn contains(self, other: Self) -> bool {
        self.0.contains(other.0)
    }
}

impl BitOr for Flags {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl fmt::Debug for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
