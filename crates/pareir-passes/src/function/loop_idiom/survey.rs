//! Finds the loops that are worth the cost of scalar evolution.

use pareir_analysis::{Aliases, LoopId, always_continues};
use pareir_ir::{Block, CastOp, Inst, MAX_NESTING, Op, Value};

use super::Input;
use super::candidates::{Candidate, Content};
use super::events::Refusal;
use super::invariants::{self, Invariant};
use crate::Report;

/// Each candidate is checked against all else in its loop, so larger loops are left alone.
const MAX_BLOCKS: usize = 128;
const MAX_INSTRUCTIONS: usize = 1024;

/// A loop that runs to its end, with candidates in it.
pub(super) struct Site {
    pub(super) header: Block,
    pub(super) writes: Vec<Inst>,
    /// What must move out of the loop first, each after its operands.
    pub(super) invariants: Vec<Invariant>,
}

pub(super) fn find_sites(input: Input, report: &mut Report) -> Vec<Site> {
    let Input { cx, body, analyses } = input;
    let goes_back = |block| body.successors(body.terminator(block)).any(|next| next <= block);
    if !body.blocks().any(goes_back) {
        return Vec::new();
    }
    let loops = analyses.loops();
    let aliases = Aliases::new(cx, body);
    let mut sites = Vec::new();
    for (id, data) in loops.iter() {
        let in_loop = |inst| loops.contains(id, body.block_of(inst));
        let mut candidates: Vec<_> = own_instructions(input, id)
            .filter_map(|inst| Candidate::new(cx, body, inst, in_loop))
            .filter(|candidate| may_move(input, id, candidate.destination.pointer))
            .collect();
        if candidates.is_empty() {
            continue;
        }
        let whole = check_loop(input, id);
        let invariants = match whole {
            Ok(()) => invariants::find(input, &aliases, id),
            Err(_) => Vec::new(),
        };
        let is_fixed = |value: Value| {
            value.as_inst().is_none_or(|inst| {
                !in_loop(inst) || invariants.iter().any(|invariant| invariant.inst == inst)
            })
        };
        candidates.retain(|&candidate| {
            let store = candidate.destination.inst;
            let verdict =
                candidate.check(cx, body).and(whole).and_then(|()| match candidate.content {
                    _ if !runs_every_round(input, id, body.block_of(store)) => {
                        Err(Refusal::NotEveryRound)
                    }
                    _ if is_fixed(candidate.destination.pointer) => Err(Refusal::NotStrided),
                    Content::Byte(byte) if !is_fixed(byte) => Err(Refusal::VaryingByte),
                    _ => Ok(()),
                });
            verdict.map_err(|refusal| refusal.note(report, body.inst(store))).is_ok()
        });
        if !candidates.is_empty() {
            let writes = candidates.iter().map(|candidate| candidate.destination.inst).collect();
            sites.push(Site { header: data.header, writes, invariants });
        }
    }
    sites
}

/// The instructions of a loop that are in no inner loop, each after those that dominate it.
pub(super) fn own_instructions(input: Input, id: LoopId) -> impl Iterator<Item = Inst> {
    let loops = input.analyses.loops();
    let own = loops.blocks(id).iter().take_while(move |&&block| loops.loop_of(block) == Some(id));
    own.flat_map(move |&block| input.body.insts(block))
}

pub(super) fn runs_every_round(input: Input, id: LoopId, block: Block) -> bool {
    let latches = &input.analyses.loops()[id].latches;
    latches.iter().all(|&latch| input.analyses.dominators().dominates(block, latch))
}

/// Whether `pointer` may change from round to round. This quick test keeps most stores to fixed
/// places out of the remarks.
fn may_move(input: Input, id: LoopId, mut pointer: Value) -> bool {
    let body = input.body;
    let loops = input.analyses.loops();
    for _ in 0..MAX_NESTING {
        let Some(inst) = pointer.as_inst().filter(|&inst| loops.contains(id, body.block_of(inst)))
        else {
            return false;
        };
        let operands = body.operands(inst);
        match body.inst(inst).op {
            Op::Gep(_) if operands[1..].iter().any(|index| index.as_inst().is_some()) => {
                return true;
            }
            Op::Gep(_) | Op::Cast(CastOp::BitCast) => pointer = operands[0],
            op => return op == Op::Phi,
        }
    }
    false
}

fn check_loop(input: Input, id: LoopId) -> Result<(), Refusal> {
    let Input { cx, body, analyses } = input;
    let loops = analyses.loops();
    let blocks = loops.blocks(id);
    let all = || blocks.iter().flat_map(|&block| body.insts(block));
    let code = || all().filter(|&inst| !body.inst(inst).op.is_debug());
    if blocks.len() > MAX_BLOCKS || code().nth(MAX_INSTRUCTIONS).is_some() {
        return Err(Refusal::TooLarge);
    }
    if !code().all(|inst| always_continues(cx, body, inst)) || has_irreducible_cycle(input, blocks)
    {
        return Err(Refusal::MayNotFinish);
    }
    let leaves = |block| analyses.cfg().successors(block).iter().any(|&to| !loops.contains(id, to));
    if blocks.iter().filter(|&&block| leaves(block)).count() != 1 {
        return Err(Refusal::NoTripCount);
    }
    let can_be_redirected = |&block: &Block| {
        matches!(body.inst(body.terminator(block)).op, Op::Br | Op::Switch | Op::Invoke(_))
    };
    if analyses.cfg().predecessors(loops[id].header).iter().all(can_be_redirected) {
        Ok(())
    } else {
        Err(Refusal::NoPlaceBeforeLoop)
    }
}

/// Whether a cycle is left once the back edges of natural loops are taken away.
fn has_irreducible_cycle(input: Input, blocks: &[Block]) -> bool {
    let cfg = input.analyses.cfg();
    let dominators = input.analyses.dominators();
    let mut left = blocks.to_vec();
    while let Some(free) = left.iter().position(|&block| {
        let waits_for = |from: &Block| left.contains(from) && !dominators.dominates(block, *from);
        !cfg.predecessors(block).iter().any(waits_for)
    }) {
        left.remove(free);
    }
    !left.is_empty()
}
