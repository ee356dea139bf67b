//! The memory that an instruction passes over in all the rounds of a loop.

use std::cell::OnceCell;

use pareir_analysis::{
    Algebra, Aliases, Expr, LoopExit, LoopId, MemoryRange, Recurrence, Sizes, Touch, TypeTag,
};
use pareir_ir::{Block, Body, Context, Inst, Lists, Use, uses_of_results};

use super::candidates::{Length, Operand};
use super::events::Refusal;

/// What all the loops of a function share.
pub(super) struct Memory<'a> {
    aliases: Aliases<'a>,
    uses: OnceCell<Lists<Inst, Use>>,
}

impl<'a> Memory<'a> {
    pub(super) fn new(cx: &'a Context, body: &'a Body) -> Self {
        Self { aliases: Aliases::new(cx, body), uses: OnceCell::new() }
    }
}

/// A loop with a known number of rounds.
pub(super) struct Rounds<'s, 'a> {
    pub(super) algebra: &'s mut Algebra<'a>,
    memory: &'s Memory<'s>,
    pub(super) id: LoopId,
    exiting: Block,
    back_edges: Expr,
}

#[derive(Clone, Copy)]
pub(super) struct Sweep {
    pub(super) operand: Operand,
    pub(super) address: Recurrence,
    /// The bytes touched in one round.
    pub(super) length: Expr,
    /// How often the instruction runs; at most, if some rounds pass it by.
    pub(super) executions: Expr,
}

impl<'s, 'a> Rounds<'s, 'a> {
    pub(super) fn new(
        algebra: &'s mut Algebra<'a>,
        memory: &'s Memory<'s>,
        id: LoopId,
    ) -> Result<Self, Refusal> {
        let loops = algebra.loops;
        let evolution = algebra.of_loop(id);
        let (Some(back_edges), &[LoopExit { exiting, .. }]) =
            (evolution.back_edges, &evolution.exits[..])
        else {
            return Err(Refusal::NoTripCount);
        };
        let mut nest = loops.blocks(id).iter().filter_map(|&block| loops.loop_of(block));
        if nest.any(|inner| algebra.of_loop(inner).back_edges.is_none()) {
            return Err(Refusal::MayNotFinish);
        }
        Ok(Self { algebra, memory, id, exiting, back_edges })
    }

    pub(super) fn uses_of(&self, inst: Inst) -> &[Use] {
        &self.memory.uses.get_or_init(|| uses_of_results(self.algebra.body))[inst]
    }

    /// Whether `inst` runs in the last round too, which ends at the exit.
    pub(super) fn runs_before_exit(&self, inst: Inst) -> bool {
        let block = self.algebra.body.block_of(inst);
        let dominators = self.algebra.dominators;
        block == self.exiting || !dominators.dominates(self.exiting, block)
    }

    pub(super) fn sweep(&mut self, operand: Operand) -> Option<Sweep> {
        let runs_before_exit = self.runs_before_exit(operand.inst);
        let algebra = &mut *self.algebra;
        let address = algebra.of(operand.pointer)?;
        let bits = algebra[address].bits;
        let address = algebra.recurrence(address, self.id)?;
        let length = match operand.length {
            Length::Of(ty) => {
                let bytes = Sizes::new(algebra.cx, algebra.body.target).stored_size_of(ty)?;
                algebra.constant(bits, bytes.into())
            }
            Length::Bytes(value) => {
                let bytes =
                    algebra.of(value).filter(|&bytes| algebra.is_invariant(bytes, self.id))?;
                algebra.resize_unsigned(bytes, bits)
            }
        };
        let back_edges = algebra.resize_unsigned(self.back_edges, bits);
        let executions = algebra.add_constant(back_edges, runs_before_exit.into());
        Some(Sweep { operand, address, length, executions })
    }

    /// The bytes that `sweep` covers in all rounds, from a pointer that the loop does not change.
    pub(super) fn range(&self, sweep: Sweep) -> MemoryRange {
        let algebra = &*self.algebra;
        let (pointer, offset) =
            algebra.base_and_offset(sweep.address.start).expect("a pointer is an address");
        let constant = |expr| algebra.signed_constant(expr);
        let first = constant(offset);
        let step = constant(sweep.address.step);
        let last = || {
            let rounds = i64::try_from(algebra.unsigned_constant(self.back_edges)?).ok()?;
            let last_round = rounds - i64::from(!self.runs_before_exit(sweep.operand.inst));
            first?.checked_add(step?.checked_mul(last_round.max(0))?)
        };
        // Only a sweep without gaps cannot jump around the end of the address space.
        let block = algebra.body.block_of(sweep.operand.inst);
        let latches = &algebra.loops[self.id].latches;
        let is_dense = latches.iter().all(|&latch| algebra.dominators.dominates(block, latch))
            && (step.zip(constant(sweep.length)))
                .is_some_and(|(step, length)| step.unsigned_abs() <= length.unsigned_abs());
        let half = 1 << (algebra[offset].bits - 1);
        let first =
            first.filter(|_| is_dense || last().is_some_and(|last| last.unsigned_abs() < half));
        let (lowest, highest) = if step < Some(0) { (last(), first) } else { (first, last()) };
        let length = constant(sweep.length).filter(|&length| length >= 0);
        MemoryRange {
            pointer,
            start: lowest,
            end: highest.zip(length).and_then(|(highest, length)| highest.checked_add(length)),
            tag: None,
        }
    }

    pub(super) fn may_overlap(&self, a: Sweep, b: Sweep) -> bool {
        self.memory.aliases.may_overlap(self.range(a), self.range(b))
    }

    /// Whether any instruction of the loop but `except` may touch what `sweep` does, in this way.
    pub(super) fn is_touched(&mut self, sweep: Sweep, how: Touch, except: &[Inst]) -> bool {
        let cx = self.algebra.cx;
        let body = self.algebra.body;
        let loops = self.algebra.loops;
        // A store can give memory a new type, so tags say only that a load does not see a store.
        // They let a source be read early, but not a destination be written early.
        let tag = TypeTag::of(cx, body, sweep.operand.inst).filter(|_| how == Touch::WRITE);
        let range = MemoryRange { tag, ..self.range(sweep) };
        let all = loops.blocks(self.id).iter().flat_map(|&block| body.insts(block));
        all.filter(|inst| !except.contains(inst)).any(|inst| {
            self.memory.aliases.touch(inst, range).intersects(how)
                && Operand::of_access(cx, body, inst)
                    .filter(|operand| operand.access.is_unordered())
                    .and_then(|operand| self.sweep(operand))
                    .is_none_or(|other| self.may_overlap(sweep, other))
        })
    }
}
