//! Equal addresses.

use std::fmt;
use std::sync::Arc;

use pareir_analysis::{self as analysis, GepClassId, GepParent, GepStep};
use pareir_ir::Id;

use super::{Function, Instruction, Value};

/// A forest of the addresses that a function's `getelementptr`s compute or pass through. Each is
/// one step from its parent or from a base value. Vector GEPs and unreachable ones are left out.
#[derive(Clone, Debug)]
pub struct GepClasses<'f> {
    pub(super) function: &'f Function<'f>,
    pub(super) classes: Arc<analysis::GepClasses>,
}

/// One address. It displays as its step, such as `+ 8` or `+ %i * 4`, in bytes where the layout
/// is fixed.
#[derive(Clone, Copy)]
pub struct GepClass<'c> {
    function: &'c Function<'c>,
    classes: &'c analysis::GepClasses,
    id: GepClassId,
}

identified_by_id!(GepClass);

impl GepClasses<'_> {
    /// Each class comes after its parent.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = GepClass<'_>> {
        let (function, classes) = (self.function, &*self.classes);
        classes.iter().map(move |(id, _)| GepClass { function, classes, id })
    }
}

impl<'c> GepClass<'c> {
    /// The class's place in [`GepClasses::iter`].
    pub fn index(self) -> usize {
        self.id.index()
    }

    /// The class from which this one steps. `None` if it steps from [`Self::base`].
    pub fn parent(self) -> Option<Self> {
        Some(Self { id: self.data().parent.derived()?, ..self })
    }

    /// The pointer from which this class steps. `None` if it steps from [`Self::parent`].
    pub fn base(self) -> Option<Value<'c>> {
        match self.data().parent {
            GepParent::Base(base) => Some(self.function.value(base)),
            GepParent::Derived(_) => None,
        }
    }

    /// The step in bytes, if it is a constant.
    pub fn offset(self) -> Option<i64> {
        match self.data().step {
            GepStep::Offset(bytes) => Some(bytes),
            _ => None,
        }
    }

    /// The index and the bytes for each unit of it, if the step is their product.
    pub fn scaled_index(self) -> Option<(Value<'c>, u64)> {
        match self.data().step {
            GepStep::Scaled { index, scale } => Some((self.function.value(index), scale)),
            _ => None,
        }
    }

    /// The GEPs whose result is this address. There are none if GEPs only pass through it.
    pub fn instructions(self) -> impl ExactSizeIterator<Item = Instruction<'c>> {
        self.classes.geps(self.id).iter().map(move |&gep| self.function.instruction(gep))
    }

    fn data(self) -> analysis::GepClass {
        self.classes.classes[self.id]
    }
}

impl fmt::Display for GepClass<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let printer = self.function.printer();
        match self.data().step {
            GepStep::Offset(bytes @ ..0) => write!(f, "- {}", bytes.unsigned_abs()),
            GepStep::Offset(bytes) => write!(f, "+ {bytes}"),
            GepStep::Scaled { index, scale } => write!(f, "+ {} * {scale}", printer.value(index)),
            GepStep::Element { ty, index } => {
                write!(f, "+ {} * sizeof({})", printer.value(index), printer.ty(ty))
            }
            GepStep::Member { ty, index } => {
                write!(f, "+ offsetof({}, {})", printer.ty(ty), printer.value(index))
            }
        }
    }
}
