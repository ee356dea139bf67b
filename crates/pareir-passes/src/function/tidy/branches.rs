//! Removes the branches and blocks that make no difference.

use pareir_ir::{
    Block, Body, Code, Context, Editor, Inst, InstData, Op, Position, Table, Type, Value,
};
use rustc_hash::FxHashSet;

use super::{Input, LazyEditor, code_of, edges};
use crate::Report;

/// Turns the branches that can go only one way into jumps, and erases what is then unreachable.
pub(super) fn prune(Input { cx, body, cfg, .. }: Input, report: &mut Report) -> Option<Body> {
    let mut only_way = Table::filled(body.block_count(), None);
    let mut is_reached = Table::filled(body.block_count(), false);
    let mut pending = vec![body.entry()];
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut is_reached[block], true) {
            only_way[block] = known_destination(cx, body, body.terminator(block));
            match only_way[block] {
                Some(destination) => pending.push(destination),
                None => pending.extend(cfg.successors(block)),
            }
        }
    }
    let is_placeholder = |block| {
        body.block(block).address.is_some()
            && code_of(body, block).map(|inst| body.inst(inst).op).eq([Op::Unreachable])
    };
    let dead: Vec<_> =
        body.blocks().filter(|&block| !is_reached[block] && !is_placeholder(block)).collect();
    let folded: Vec<_> = only_way.iter().filter_map(|(from, &to)| Some((from, to?))).collect();
    if dead.is_empty() && folded.is_empty() {
        return None;
    }
    report.count("branches-folded", folded.len() as u32);
    report.count("unreachable-blocks", dead.len() as u32);

    let mut editor = Editor::new(cx, body);
    for (from, to) in folded {
        let old = body.terminator(from);
        let jump = InstData::new(Op::Br, Type::VOID).with_location(body.inst(old).location);
        editor.erase(old);
        editor.insert(Position::End(from), jump, &[Value::Block(to)]);
    }
    for block in dead {
        if body.block(block).address.is_none() {
            editor.erase_block(block);
        } else {
            body.insts(block).for_each(|inst| editor.erase(inst));
            editor.insert(Position::End(block), InstData::new(Op::Unreachable, Type::VOID), &[]);
        }
    }
    let mut seen = FxHashSet::default();
    edges::retain_entries(&mut editor, body, |phi, from| match only_way[from] {
        Some(to) => to == body.block_of(phi) && seen.insert((phi, from)),
        None => is_reached[from],
    });
    editor.finish()
}

fn known_destination(cx: &Context, body: &Body, branch: Inst) -> Option<Block> {
    let op = body.inst(branch).op;
    let operands = body.operands(branch);
    if !matches!(op, Op::Br | Op::Switch) || operands.len() == 1 {
        return None;
    }
    if body.successors(branch).all(|block| Value::Block(block) == operands[1]) {
        return operands[1].as_block();
    }
    let number = |value: Value| cx.unsigned_value(value.as_const()?);
    let known = number(operands[0])?;
    if op == Op::Br {
        return operands[if known == 0 { 2 } else { 1 }].as_block();
    }
    let case = operands[2..].chunks_exact(2).find(|case| number(case[0]) == Some(known));
    case.map_or(operands[1], |case| case[1]).as_block()
}

/// Appends each block to the block before it, if there is no other way between the two.
pub(super) fn join(input: Input, report: &mut Report) -> Option<Body> {
    let Input { body, cfg, order, .. } = input;
    let mut editor = LazyEditor::new(input);
    for &block in order {
        if let &[before] = cfg.predecessors(block)
            && destination_of_jump(body, body.terminator(before)).is_some()
            && body.block(block).address.is_none()
            && body.phis(block).next().is_none()
        {
            let editor = editor.get();
            let jump = body.terminator(before);
            let start = editor.block_of(jump);
            editor.erase(jump);
            body.insts(block).for_each(|inst| editor.move_to(inst, Position::End(start)));
            editor.replace_all_uses(Value::Block(block), Value::Block(start));
            editor.erase_block(block);
            report.count("blocks-joined", 1);
        }
    }
    editor.finish()
}

/// Lets branches go past the blocks that only jump on. One before phis stays, as the place for
/// their copies. So do a latch and a header, or another loop's hints could come to hold for theirs.
pub(super) fn skip_empty(input: Input, report: &mut Report) -> Option<Body> {
    let Input { body, cfg, order, .. } = input;
    let is_plain = |&from: &Block| {
        matches!(body.inst(body.terminator(from)).op, Op::Br | Op::Switch | Op::Invoke(_))
    };
    let mut editor = LazyEditor::new(input);
    // Later blocks first, so that no edge moves twice.
    for &block in order[1..].iter().rev() {
        if let Some(first) = code_of(body, block).next()
            && let Some(next) = destination_of_jump(editor.code(), first)
            && !input.goes_back(block, next)
            && !cfg.predecessors(block).iter().any(|&from| input.goes_back(from, block))
            && body.phis(next).next().is_none()
            && body.block(block).address.is_none()
            && cfg.predecessors(block).iter().all(is_plain)
        {
            edges::replace_block(editor.get(), body, block, next);
            report.count("blocks-skipped", 1);
        }
    }
    editor.finish()
}

fn destination_of_jump(code: &Code, inst: Inst) -> Option<Block> {
    match (code.inst(inst).op, code.operands(inst)) {
        (Op::Br, &[Value::Block(destination)]) => Some(destination),
        _ => None,
    }
}
