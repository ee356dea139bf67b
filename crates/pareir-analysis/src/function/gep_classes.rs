//! Which address computations are equal.
//!
//! Each GEP is cut into nodes: one for each variable index and one for each run of constant ones.
//! A GEP on a GEP continues its chain. Nodes that reach the same address form a class:
//!
//! ```llvm
//! %x = getelementptr {i32, i32}, ptr %a, i64 %i, i32 1   ; class 0: %a + %i * 8
//! %e = getelementptr i64, ptr %a, i64 %i                 ; class 1: class 0 + 4, holding %x and %y
//! %y = getelementptr i8, ptr %e, i64 4
//! ```
//!
//! Constants are counted from the last variable step, so it does not matter how they are split up,
//! and `%a + 4 + %i * 8` is found to be in class 1 too.

mod forest;
mod steps;

use la_arena::Idx;
use pareir_ir::{Body, Context, Flags, Inst, Lists, Table, Type, Value};

pub type GepClassId = Idx<GepClass>;
pub type GepNodeId = Idx<GepNode>;

/// The classes of the GEPs in reachable blocks. Parents have lower ids than their children.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GepClasses {
    pub classes: Table<GepClassId, GepClass>,
    pub nodes: Table<GepNodeId, GepNode>,
    /// The GEPs that were cut into nodes, each after those that it builds on. Under typed pointers
    /// a GEP that adds nothing is a cast, and is not among them.
    pub members: Table<GepMemberId, GepMember>,
    /// The GEPs that could not be cut into nodes, and so count as base values.
    pub excluded: Vec<(Inst, GepExclusion)>,
    member_of_inst: Table<Inst, Option<GepMemberId>>,
    geps_of_class: Lists<GepClassId, Inst>,
}

/// Where a step starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GepParent<Id> {
    Base(Value),
    Derived(Id),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GepStep {
    /// A number of bytes, never zero.
    Offset(i64),
    /// `index * scale` bytes.
    Scaled { index: Value, scale: u64 },
    /// `getelementptr ty, ptr %parent, index`
    Element { ty: Type, index: Value },
    /// `getelementptr ty, ptr %parent, 0, index`
    Member { ty: Type, index: Value },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GepClass {
    pub parent: GepParent<GepClassId>,
    /// The step from the parent: in bytes, unless the type has no fixed layout.
    pub step: GepStep,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GepNode {
    pub member: GepMemberId,
    pub class: GepClassId,
    /// A node of the class's parent.
    pub parent: GepParent<GepNodeId>,
    /// The class's step as this GEP has it: an index may be extended or multiplied beforehand.
    pub step: GepStep,
    /// What the GEP promises about its own step.
    pub flags: Flags,
    /// What follows from `flags` about the class's step.
    pub class_flags: Flags,
    /// The constant steps that end here.
    pub run: ConstantRun,
}

/// An address as a number of bytes past the last variable step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConstantRun {
    pub start: GepParent<GepNodeId>,
    pub bytes: i64,
    pub flags: Flags,
}

pub type GepMemberId = Idx<GepMember>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct GepMember {
    pub inst: Inst,
    /// The GEP's last node; or, if the GEP adds nothing, the address that it is equal to.
    pub address: GepParent<GepNodeId>,
    /// How many nodes lead from its pointer operand to `address`, if they do just what it does.
    pub written_steps: Option<u32>,
    /// Whether the GEP's flags promise no more than those of its nodes. They promise more if it
    /// overshoots and comes back, for example.
    pub is_plain: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GepExclusion {
    Vector,
    /// The index type of the address space has more than 64 bits.
    WideIndex,
    /// An operand is the result of a `callbr`, or a phi before a `catchswitch`.
    NoPlaceAfterOperand,
    /// An operand is a constant expression that divides.
    MayTrap,
}

impl GepClasses {
    pub fn new(cx: &Context, body: &Body) -> Self {
        forest::build(cx, body)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = (GepClassId, &GepClass)> {
        self.classes.iter()
    }

    /// The GEPs whose result is the address of `class`. Others may pass through it.
    pub fn geps(&self, class: GepClassId) -> &[Inst] {
        &self.geps_of_class[class]
    }

    #[inline]
    pub fn member(&self, value: Value) -> Option<GepMemberId> {
        *self.member_of_inst.get(value.as_inst()?)?
    }
}

impl<Id> GepParent<Id> {
    pub fn derived(self) -> Option<Id> {
        match self {
            Self::Base(_) => None,
            Self::Derived(id) => Some(id),
        }
    }

    pub fn map<Other>(self, convert: impl FnOnce(Id) -> Other) -> GepParent<Other> {
        match self {
            Self::Base(value) => GepParent::Base(value),
            Self::Derived(id) => GepParent::Derived(convert(id)),
        }
    }
}

impl GepStep {
    pub fn index(self) -> Option<Value> {
        match self {
            Self::Offset(_) => None,
            Self::Scaled { index, .. }
            | Self::Element { index, .. }
            | Self::Member { index, .. } => Some(index),
        }
    }
}

/// The flags of one GEP that does the work of two in a row. The sum of their offsets can overflow
/// unless both stay inside one object.
pub fn joined_gep_flags(first: Flags, second: Flags) -> Flags {
    let common = first & second;
    if common.contains(Flags::INBOUNDS) { common } else { common & Flags::NUW }
}

/// `value` as an index of `bits` bits, at most 64, would hold it.
pub fn wrap_to_index(value: i128, bits: u32) -> i64 {
    (value as i64) << (64 - bits) >> (64 - bits)
}
