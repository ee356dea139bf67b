//! Instructions as an enum to match on.

mod decode;

use std::slice;

use pareir_ir as ir;

use super::{
    AtomicOrdering, BinaryOp, Block, Call, CastOp, FloatPredicate, Function, IntPredicate, RmwOp,
    Type, Value,
};

/// What an [`Instruction`](super::Instruction) does. Both the variants and their fields can grow
/// with LLVM, so a pattern ends in `..`.
///
/// ```
/// use pareir::view::InstructionKind;
///
/// let mut session = pareir::Session::new();
/// session.load("in.ll", b"define void @f(ptr %p) { store volatile i16 1, ptr %p  ret void }")?;
///
/// let mut bytes = 0;
/// for instruction in session.function("f")?.instructions() {
///     if let InstructionKind::Store { value, access, .. } = instruction.kind()
///         && access.is_volatile
///     {
///         bytes += value.ty().size().unwrap();
///     }
/// }
/// assert_eq!(bytes, 2);
/// # Ok::<(), pareir::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum InstructionKind<'f> {
    /// `call`, `invoke` or `callbr`.
    Call(Call<'f>),
    /// `ret`
    #[non_exhaustive]
    Ret {
        /// `None` for `ret void`.
        value: Option<Value<'f>>,
    },
    /// A `br` with no condition.
    #[non_exhaustive]
    Br {
        /// Where it goes.
        target: Block<'f>,
    },
    /// A `br` with a condition.
    #[non_exhaustive]
    CondBr {
        /// An `i1`.
        condition: Value<'f>,
        /// Where it goes if that is true.
        then: Block<'f>,
        /// Where it goes if not.
        otherwise: Block<'f>,
    },
    /// `switch`
    #[non_exhaustive]
    Switch {
        /// What is tested.
        value: Value<'f>,
        /// Where it goes if no case matches.
        default: Block<'f>,
        /// Each constant, with where it leads.
        cases: Pairs<'f>,
    },
    /// `indirectbr`
    #[non_exhaustive]
    IndirectBr {
        /// That of a block.
        address: Value<'f>,
        /// The blocks that it can be.
        targets: Values<'f>,
    },
    /// `resume`
    #[non_exhaustive]
    Resume {
        /// What a `landingpad` gave.
        exception: Value<'f>,
    },
    /// `unreachable`
    Unreachable,
    /// `fneg`
    #[non_exhaustive]
    FNeg {
        /// What is negated.
        value: Value<'f>,
    },
    /// `add`, `shl`, `fmul` and the like.
    #[non_exhaustive]
    Binary {
        /// Which one.
        op: BinaryOp,
        /// The first operand.
        left: Value<'f>,
        /// The second operand.
        right: Value<'f>,
    },
    /// A conversion to [`Instruction::ty`](super::Instruction::ty).
    #[non_exhaustive]
    Cast {
        /// Which one.
        op: CastOp,
        /// What is converted.
        value: Value<'f>,
    },
    /// `icmp`
    #[non_exhaustive]
    ICmp {
        /// What is tested.
        predicate: IntPredicate,
        /// The first operand.
        left: Value<'f>,
        /// The second operand.
        right: Value<'f>,
    },
    /// `fcmp`
    #[non_exhaustive]
    FCmp {
        /// What is tested.
        predicate: FloatPredicate,
        /// The first operand.
        left: Value<'f>,
        /// The second operand.
        right: Value<'f>,
    },
    /// `select`
    #[non_exhaustive]
    Select {
        /// An `i1`, or a vector of them.
        condition: Value<'f>,
        /// The result if that is true.
        then: Value<'f>,
        /// The result if not.
        otherwise: Value<'f>,
    },
    /// `freeze`
    #[non_exhaustive]
    Freeze {
        /// What may be poison.
        value: Value<'f>,
    },
    /// `phi`
    #[non_exhaustive]
    Phi {
        /// Each value, with the block that it comes from.
        incoming: Pairs<'f>,
    },
    /// `extractelement`
    #[non_exhaustive]
    ExtractElement {
        /// What is read.
        vector: Value<'f>,
        /// Which lane.
        index: Value<'f>,
    },
    /// `insertelement`
    #[non_exhaustive]
    InsertElement {
        /// What gives the other lanes.
        vector: Value<'f>,
        /// The new lane.
        element: Value<'f>,
        /// Which lane.
        index: Value<'f>,
    },
    /// `shufflevector`
    #[non_exhaustive]
    ShuffleVector {
        /// The lanes that are numbered from 0.
        first: Value<'f>,
        /// The lanes after those.
        second: Value<'f>,
        /// The number of each lane of the result.
        mask: Value<'f>,
    },
    /// `extractvalue`
    #[non_exhaustive]
    ExtractValue {
        /// What is read.
        aggregate: Value<'f>,
        /// The path to the member.
        indices: &'f [u32],
    },
    /// `insertvalue`
    #[non_exhaustive]
    InsertValue {
        /// What gives the other members.
        aggregate: Value<'f>,
        /// The new member.
        member: Value<'f>,
        /// The path to it.
        indices: &'f [u32],
    },
    /// `alloca`
    #[non_exhaustive]
    Alloca {
        /// What it makes room for.
        ty: Type<'f>,
        /// For how many, if that is stated.
        count: Option<Value<'f>>,
        /// In bytes, if it is stated.
        alignment: Option<u64>,
    },
    /// `load`
    #[non_exhaustive]
    Load {
        /// What is read.
        address: Value<'f>,
        /// How.
        access: Access,
    },
    /// `store`
    #[non_exhaustive]
    Store {
        /// What is written.
        value: Value<'f>,
        /// Where.
        address: Value<'f>,
        /// How.
        access: Access,
    },
    /// `fence`
    #[non_exhaustive]
    Fence {
        /// Has the ordering.
        access: Access,
    },
    /// `cmpxchg`
    #[non_exhaustive]
    CmpXchg {
        /// What is compared and written.
        address: Value<'f>,
        /// What it must hold.
        expected: Value<'f>,
        /// What it then gets.
        new: Value<'f>,
        /// Has the ordering on success.
        access: Access,
        /// The ordering on failure.
        failure: AtomicOrdering,
        /// Whether it can fail for no reason.
        is_weak: bool,
    },
    /// `atomicrmw`
    #[non_exhaustive]
    AtomicRmw {
        /// What it does.
        op: RmwOp,
        /// Where.
        address: Value<'f>,
        /// The other operand.
        value: Value<'f>,
        /// How.
        access: Access,
    },
    /// `getelementptr`
    #[non_exhaustive]
    Gep {
        /// The type that the first index counts.
        source: Type<'f>,
        /// The address that it starts from.
        base: Value<'f>,
        /// In order.
        indices: Values<'f>,
    },
    /// `va_arg`
    #[non_exhaustive]
    VaArg {
        /// The address of the `va_list`.
        list: Value<'f>,
    },
    /// `landingpad`
    #[non_exhaustive]
    LandingPad {
        /// Whether every exception enters it.
        is_cleanup: bool,
        /// One of an array type is a `filter`, and any other a `catch`.
        clauses: Values<'f>,
    },
    /// `catchswitch`
    #[non_exhaustive]
    CatchSwitch {
        /// A pad, or `none`.
        parent: Value<'f>,
        /// The blocks that it tries.
        handlers: Values<'f>,
        /// `None` if it unwinds to the caller.
        unwind: Option<Block<'f>>,
    },
    /// `catchpad`
    #[non_exhaustive]
    CatchPad {
        /// Its `catchswitch`.
        switch: Value<'f>,
        /// For the personality.
        arguments: Values<'f>,
    },
    /// `cleanuppad`
    #[non_exhaustive]
    CleanupPad {
        /// A pad, or `none`.
        parent: Value<'f>,
        /// For the personality.
        arguments: Values<'f>,
    },
    /// `catchret`
    #[non_exhaustive]
    CatchRet {
        /// The `catchpad` that it ends.
        pad: Value<'f>,
        /// Where it goes.
        target: Block<'f>,
    },
    /// `cleanupret`
    #[non_exhaustive]
    CleanupRet {
        /// The `cleanuppad` that it ends.
        pad: Value<'f>,
        /// `None` if it unwinds to the caller.
        unwind: Option<Block<'f>>,
    },
    /// A debug record, or a call of a debug intrinsic. It is not code.
    Debug,
}

/// How an instruction touches memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Access {
    /// In bytes, if it is stated.
    pub alignment: Option<u64>,
    /// Whether it is `volatile`.
    pub is_volatile: bool,
    /// `None` unless it is atomic.
    pub ordering: Option<AtomicOrdering>,
}

/// An iterator over some of an instruction's operands.
#[derive(Clone, Debug)]
pub struct Values<'f> {
    function: &'f Function<'f>,
    ids: slice::Iter<'f, ir::Value>,
}

/// An iterator over the cases of a `switch`, or over what comes in to a `phi`.
#[derive(Clone, Debug)]
pub struct Pairs<'f>(Values<'f>);

impl<'f> Iterator for Values<'f> {
    type Item = Value<'f>;

    #[inline]
    fn next(&mut self) -> Option<Value<'f>> {
        self.ids.next().map(|&id| self.function.value(id))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.ids.size_hint()
    }
}

impl DoubleEndedIterator for Values<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        self.ids.next_back().map(|&id| self.function.value(id))
    }
}

impl ExactSizeIterator for Values<'_> {}

impl<'f> Iterator for Pairs<'f> {
    type Item = (Value<'f>, Block<'f>);

    fn next(&mut self) -> Option<Self::Item> {
        Some((self.0.next()?, self.0.next()?.block()?))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let count = self.0.len() / 2;
        (count, Some(count))
    }
}

impl ExactSizeIterator for Pairs<'_> {}
