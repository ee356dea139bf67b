//! Deletes the loops that have nothing left to do.

use pareir_analysis::{Algebra, Effects, LoopId, Touch};
use pareir_ir::{Block, Body, Editor, Op, Position, Use, Value};

use super::prepare::{phis, retarget};
use super::{Input, events};
use crate::utils::dead_code;
use crate::{Expander, Report};

/// Looks at the loops with these headers, which have a preheader and are known to end. Also returns
/// whether a deleted loop was inside another.
pub(super) fn idle_loops(
    input: Input,
    headers: &[Block],
    report: &mut Report,
) -> (Option<Body>, bool) {
    let Input { cx, body, analyses } = input;
    let loops = analyses.loops();
    let ids = headers.iter().filter_map(|&header| loops.loop_of(header));
    let mut idle: Vec<_> = ids.filter(|&id| is_idle(input, id)).collect();
    if idle.is_empty() {
        return (None, false);
    }
    // Later loops first: their final values may be computed from those of earlier ones.
    idle.sort_by_key(|&id| std::cmp::Reverse(analyses.dominators().position(loops[id].header)));
    let mut editor = Editor::new(cx, body);
    let mut algebra = Algebra::new(cx, body, analyses);
    let mut was_nested = false;
    let mut orphans = Vec::new();
    for id in idle {
        if replace_final_values(Expander::new(&mut editor, &mut algebra), id).is_some() {
            events::note_deleted(report, body.inst(body.terminator(loops[id].header)));
            bypass(&mut editor, input, id, &mut orphans);
            was_nested |= loops[id].parent.is_some();
        }
    }
    dead_code::erase_unused(&mut editor, orphans);
    (editor.finish(), was_nested)
}

fn is_idle(Input { cx, body, analyses }: Input, id: LoopId) -> bool {
    let loops = analyses.loops();
    let cfg = analyses.cfg();
    let is_own = |&from: &Block| loops.contains(id, from) || Some(from) == loops[id].preheader;
    let has_no_effect = |inst| {
        !Effects::of(cx, body, inst).anywhere().contains(Touch::WRITE)
            && !matches!(body.inst(inst).op, Op::Alloca(_))
    };
    loops.exits(id, cfg).len() == 1
        && loops.blocks(id).iter().all(|&block| {
            loops.loop_of(block) == Some(id)
                && body.block(block).address.is_none()
                && cfg.predecessors(block).iter().all(is_own)
                && body.insts(block).all(has_no_effect)
        })
}

/// Computes before the loop whatever later code uses of it.
fn replace_final_values(mut expander: Expander, id: LoopId) -> Option<()> {
    let body = expander.algebra.body;
    let loops = expander.algebra.loops;
    let before = body.terminator(loops[id].preheader?);
    let rounds = expander.algebra.of_loop(id).back_edges?;
    let is_outside = |editor: &Editor, at: &Use| !loops.contains(id, editor.block_of(at.user));
    for inst in loops.blocks(id).iter().flat_map(|&block| body.insts(block)) {
        let editor = &*expander.editor;
        let uses: Vec<_> =
            editor.uses(Value::Inst(inst)).filter(|at| is_outside(editor, at)).collect();
        if uses.iter().all(|at| editor.inst(at.user).op.is_debug()) {
            continue;
        }
        let algebra = &mut *expander.algebra;
        let value = algebra.of(Value::Inst(inst))?;
        // A step that is never taken may be poison.
        let recurrence = algebra
            .recurrence(value, id)
            .filter(|recurrence| algebra.signed_constant(recurrence.step).is_some())?;
        let last_round = algebra.resize_unsigned(rounds, algebra[value].bits);
        let last = algebra.at_round(recurrence, last_round);
        let last = expander.expand(last, before)?;
        let last = expander.editor.cast_pointer(Position::Before(before), last, body.inst(inst).ty);
        for at in uses {
            expander.editor.set_operand(at, last);
        }
    }
    expander.commit();
    Some(())
}

fn bypass(editor: &mut Editor, input: Input, id: LoopId, orphans: &mut Vec<Value>) {
    let body = input.body;
    let loops = input.analyses.loops();
    let preheader = loops[id].preheader.expect("the loop has been prepared");
    let entering = body.terminator(preheader);
    let exit = loops.exits(id, input.analyses.cfg())[0];
    retarget(editor, entering, loops[id].header, exit);
    for phi in phis(editor, exit) {
        // A switch can leave by several edges, which become one.
        let mut is_first = true;
        let edges = editor.incoming(phi).filter_map(|(value, from)| {
            if loops.contains(id, from) {
                std::mem::take(&mut is_first).then_some([value, Value::Block(preheader)])
            } else {
                Some([value, Value::Block(from)])
            }
        });
        let operands: Vec<_> = edges.flatten().collect();
        editor.set_operands(phi, &operands);
    }
    for &block in loops.blocks(id) {
        for inst in body.insts(block) {
            match body.inst(inst).op {
                Op::Debug(debug) => dead_code::forget_variable(editor, inst, debug.kind, entering),
                _ => orphans.extend(editor.operands(inst)),
            }
        }
        editor.erase_block(block);
    }
}
