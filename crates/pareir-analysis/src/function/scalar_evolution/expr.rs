//! The form of expressions.

use la_arena::Idx;
use pareir_ir::{CastOp, Value};
use smallvec::SmallVec;

use crate::LoopId;

/// Equal expressions of one function have equal ids. They count up in the order in which the body
/// gives rise to them, so unlike interned ids they are the same in every run.
pub type Expr = Idx<ExprData>;

pub type Terms = SmallVec<[(Expr, u64); 2]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ExprData {
    pub kind: ExprKind,
    /// At most 64. All arithmetic wraps at this width.
    pub bits: u32,
    /// The number of nodes when written out as a tree.
    pub(super) size: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    /// Zero-extended.
    Constant(u64),
    /// An integer that is not looked into. After its loop, it is the value of the last round.
    Value(Value),
    /// How many back edges have been taken since the loop was entered.
    Round(LoopId),
    /// A constant plus terms, each with its coefficient, in the order of their ids.
    Sum(u64, Terms),
    /// Two or more factors in the order of their ids, none a sum or a constant.
    Product(SmallVec<[Expr; 4]>),
    /// `trunc`, `zext` or `sext`.
    Cast(CastOp, Expr),
    UDiv(Expr, Expr),
    Extreme(Extreme, Expr, Expr),
    PtrToInt(Value),
    /// The only kind of pointer: one that is not looked into, plus bytes.
    Address {
        base: Value,
        offset: Expr,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extreme {
    UMin,
    UMax,
    SMin,
    SMax,
}

impl Extreme {
    pub(super) fn new(signed: bool, greatest: bool) -> Self {
        match (signed, greatest) {
            (false, false) => Self::UMin,
            (false, true) => Self::UMax,
            (true, false) => Self::SMin,
            (true, true) => Self::SMax,
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Self::SMin | Self::SMax)
    }

    pub fn is_max(self) -> bool {
        matches!(self, Self::UMax | Self::SMax)
    }

    pub fn keyword(self) -> &'static str {
        match self {
            Self::UMin => "umin",
            Self::UMax => "umax",
            Self::SMin => "smin",
            Self::SMax => "smax",
        }
    }
}

/// `start + step * round`, where neither changes in the loop. An address's start is an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recurrence {
    pub start: Expr,
    pub step: Expr,
}

impl ExprKind {
    pub fn operands(&self) -> SmallVec<[Expr; 4]> {
        match *self {
            Self::Constant(_) | Self::Value(_) | Self::Round(_) | Self::PtrToInt(_) => {
                SmallVec::new()
            }
            Self::Sum(_, ref terms) => terms.iter().map(|&(term, _)| term).collect(),
            Self::Product(ref factors) => factors.clone(),
            Self::Cast(_, only) | Self::Address { offset: only, .. } => {
                SmallVec::from_elem(only, 1)
            }
            Self::UDiv(left, right) | Self::Extreme(_, left, right) => {
                SmallVec::from_slice(&[left, right])
            }
        }
    }

    /// The value of the function that this node itself names.
    pub fn value(&self) -> Option<Value> {
        match *self {
            Self::Value(value) | Self::PtrToInt(value) | Self::Address { base: value, .. } => {
                Some(value)
            }
            _ => None,
        }
    }
}

pub(super) fn truncated(value: u64, bits: u32) -> u64 {
    value & (u64::MAX >> (64 - bits))
}
