//! Gives the operands of each operation their names.

use std::ops::Range;

use pareir_ir::{self as ir, Op};

use super::{Access, InstructionKind, Pairs, Values};
use crate::view::{
    AtomicOrdering, BinaryOp, CastOp, FloatPredicate, Instruction, IntPredicate, RmwOp, Type, Value,
};

impl<'f> Instruction<'f> {
    /// What it does, and with what.
    #[inline]
    pub fn kind(self) -> InstructionKind<'f> {
        use InstructionKind::*;
        let cx = self.function.cx();
        let count = self.operands().len();
        let at = |position| self.operand(position);
        let block = |position| at(position).block().expect("a verified branch names a block");
        let from = |position| self.operands_in(position..count);
        let ty = |id| Type::new(self.function.module, id);
        match self.data().op {
            Op::Call(_) | Op::Invoke(_) | Op::CallBr(_) => Call(self.call().expect("it is a call")),
            Op::Ret => Ret { value: from(0).next() },
            Op::Br if count == 1 => Br { target: block(0) },
            Op::Br => CondBr { condition: at(0), then: block(1), otherwise: block(2) },
            Op::Switch => Switch { value: at(0), default: block(1), cases: Pairs(from(2)) },
            Op::IndirectBr => IndirectBr { address: at(0), targets: from(1) },
            Op::Resume => Resume { exception: at(0) },
            Op::Unreachable => Unreachable,

            Op::FNeg => FNeg { value: at(0) },
            Op::Binary(op) => Binary { op: BinaryOp::of(op), left: at(0), right: at(1) },
            Op::Cast(op) => Cast { op: CastOp::of(op), value: at(0) },
            Op::ICmp(test) => ICmp { predicate: IntPredicate::of(test), left: at(0), right: at(1) },
            Op::FCmp(test) => {
                FCmp { predicate: FloatPredicate::of(test), left: at(0), right: at(1) }
            }
            Op::Select => Select { condition: at(0), then: at(1), otherwise: at(2) },
            Op::Freeze => Freeze { value: at(0) },
            Op::Phi => Phi { incoming: Pairs(from(0)) },
            Op::ExtractElement => ExtractElement { vector: at(0), index: at(1) },
            Op::InsertElement => InsertElement { vector: at(0), element: at(1), index: at(2) },
            Op::ShuffleVector => ShuffleVector { first: at(0), second: at(1), mask: at(2) },
            Op::ExtractValue(path) => ExtractValue { aggregate: at(0), indices: &cx[path] },
            Op::InsertValue(path) => {
                InsertValue { aggregate: at(0), member: at(1), indices: &cx[path] }
            }

            Op::Alloca(allocation) => Alloca {
                ty: ty(allocation.ty),
                count: from(0).next(),
                alignment: allocation.align.map(ir::Align::bytes),
            },
            Op::Load(how) => Load { address: at(0), access: Access::of(how) },
            Op::Store(how) => Store { value: at(0), address: at(1), access: Access::of(how) },
            Op::Fence(how) => Fence { access: Access::of(how) },
            Op::CmpXchg { access, failure, weak } => CmpXchg {
                address: at(0),
                expected: at(1),
                new: at(2),
                access: Access::of(access),
                failure: AtomicOrdering::of(failure),
                is_weak: weak,
            },
            Op::AtomicRmw(op, how) => AtomicRmw {
                op: RmwOp::of(op),
                address: at(0),
                value: at(1),
                access: Access::of(how),
            },
            Op::Gep(source) => Gep { source: ty(source), base: at(0), indices: from(1) },
            Op::VaArg => VaArg { list: at(0) },

            Op::LandingPad { cleanup } => LandingPad { is_cleanup: cleanup, clauses: from(0) },
            Op::CatchSwitch { unwinds_to_caller } => CatchSwitch {
                parent: at(0),
                handlers: self.operands_in(1..count - usize::from(!unwinds_to_caller)),
                unwind: (!unwinds_to_caller).then(|| block(count - 1)),
            },
            Op::CatchPad => CatchPad { switch: at(0), arguments: from(1) },
            Op::CleanupPad => CleanupPad { parent: at(0), arguments: from(1) },
            Op::CatchRet => CatchRet { pad: at(0), target: block(1) },
            Op::CleanupRet => CleanupRet { pad: at(0), unwind: (count > 1).then(|| block(1)) },
            Op::Debug(_) => Debug,
        }
    }

    #[inline]
    pub(in crate::view) fn operand(self, position: usize) -> Value<'f> {
        self.function.value(self.function.body.operands(self.id)[position])
    }

    #[inline]
    pub(in crate::view) fn operands_in(self, positions: Range<usize>) -> Values<'f> {
        let ids = self.function.body.operands(self.id)[positions].iter();
        Values { function: self.function, ids }
    }
}

impl Access {
    #[inline]
    fn of(access: ir::Access) -> Self {
        Self {
            alignment: access.align.map(ir::Align::bytes),
            is_volatile: access.volatile,
            ordering: access.ordering.map(AtomicOrdering::of),
        }
    }
}
