//! Finds what a loop computes or loads again in each round, though it cannot change.

use pareir_analysis::{Aliases, Effects, LoopId, Touch};
use pareir_ir::{BinaryOp, Block, CastOp, Inst, Op, Value};

use super::Input;
use super::survey::{own_instructions, runs_every_round};

#[derive(Clone, Copy)]
pub(super) struct Invariant {
    pub(super) inst: Inst,
    /// The instruction is, or needs, a load that is safe only once the header's test has passed.
    pub(super) is_guarded: bool,
}

/// The invariants of a loop, each after its operands. The loop must have one way out, and nothing
/// in it may throw or fail to return.
pub(super) fn find(input: Input, aliases: &Aliases, id: LoopId) -> Vec<Invariant> {
    let Input { cx, body, analyses } = input;
    let loops = analyses.loops();
    let header = loops[id].header;
    let blocks = loops.blocks(id);
    let writers: Vec<_> = (blocks.iter().flat_map(|&block| body.insts(block)))
        .filter(|&inst| {
            // A barrier may show the writes of other threads, and make none itself.
            body.inst(inst).op.call().is_some()
                || Effects::of(cx, body, inst).anywhere().contains(Touch::WRITE)
        })
        .collect();
    let is_unwritten = |load| {
        aliases.range_of(load).is_some_and(|range| {
            !writers.iter().any(|&writer| aliases.touch(writer, range).contains(Touch::WRITE))
        })
    };
    let exiting = blocks.iter().copied().find(|&block| {
        analyses.cfg().successors(block).iter().any(|&next| !loops.contains(id, next))
    });
    // An inner loop that never ends could keep a later load from running.
    let is_innermost = blocks.last().is_some_and(|&last| loops.loop_of(last) == Some(id));
    let runs_once = |block| {
        block == header
            || is_innermost
                && exiting.is_some_and(|exiting| analyses.dominators().dominates(block, exiting))
    };
    let can_guard = is_innermost && exiting == Some(header) && can_repeat_test(input, header);

    let mut found: Vec<Invariant> = Vec::new();
    for inst in own_instructions(input, id) {
        let block = body.block_of(inst);
        let operand_is_guarded = |operand: &Value| match *operand {
            Value::Inst(used) if loops.contains(id, body.block_of(used)) => found
                .iter()
                .find(|invariant| invariant.inst == used)
                .map(|invariant| invariant.is_guarded),
            Value::Const(constant) if cx.may_trap(constant) => None,
            _ => Some(false),
        };
        let inherited = || {
            body.operands(inst)
                .iter()
                .try_fold(false, |any, operand| Some(any | operand_is_guarded(operand)?))
        };
        let is_guarded = match body.inst(inst).op {
            Op::Load(access) if access.is_simple() && runs_every_round(input, id, block) => {
                inherited()
                    .map(|is_guarded| is_guarded || !runs_once(block))
                    .filter(|&is_guarded| (can_guard || !is_guarded) && is_unwritten(inst))
            }
            _ if is_harmless(input, inst) => inherited(),
            _ => None,
        };
        found.extend(is_guarded.map(|is_guarded| Invariant { inst, is_guarded }));
    }
    found
}

/// Whether a copy of the header, run before the loop, decides as its first round does.
fn can_repeat_test(input: Input, header: Block) -> bool {
    input.body.insts(header).all(|inst| match input.body.inst(inst).op {
        Op::Load(access) => access.is_simple(),
        Op::Phi | Op::Br | Op::Debug(_) => true,
        op => is_harmless(input, inst) || matches!(op, Op::Binary(_)),
    })
}

/// Whether `inst` may run anywhere, and gives the same result each time.
fn is_harmless(Input { cx, body, .. }: Input, inst: Inst) -> bool {
    let has_stable_bits = |value| {
        let space = cx.address_space(cx.scalar_type(body.type_of(cx, value)));
        space.is_none_or(|space| cx[body.target].layout.is_integral(space))
    };
    match body.inst(inst).op {
        Op::Gep(_) | Op::Cast(CastOp::BitCast) | Op::ICmp(_) | Op::Select => true,
        Op::Cast(_) => [Value::Inst(inst), body.operands(inst)[0]].into_iter().all(has_stable_bits),
        op => matches!(op, Op::Binary(_)) && !divides(op),
    }
}

fn divides(op: Op) -> bool {
    use BinaryOp::*;
    matches!(op, Op::Binary(UDiv | SDiv | URem | SRem))
}
