//! Keeps phis and branches in step as edges change.

use pareir_ir::{Block, Body, Editor, Inst, Lists, Op, Use, Value};
use smallvec::SmallVec;

use crate::utils::dead_code;

/// Leaves the phis of `body` only the entries for which `keep(phi, from)` holds.
pub(super) fn retain_entries(
    editor: &mut Editor,
    body: &Body,
    mut keep: impl FnMut(Inst, Block) -> bool,
) {
    for phi in body.blocks().flat_map(|block| body.phis(block)) {
        if !editor.is_erased(phi) {
            let kept = editor.incoming(phi).filter(|&(_, from)| keep(phi, from));
            let operands: Vec<_> =
                kept.flat_map(|(value, from)| [value, Value::Block(from)]).collect();
            editor.set_operands(phi, &operands);
        }
    }
}

/// For each block, the operands of its successors' phis that hold the values it hands over.
pub(super) fn handed_over(body: &Body) -> Lists<Block, Use> {
    let mut pairs = Vec::new();
    for user in body.blocks().flat_map(|block| body.phis(block)) {
        let entries = (0..).step_by(2).zip(body.incoming(user));
        pairs.extend(entries.map(|(index, (_, from))| (from, Use { user, index })));
    }
    Lists::group(body.block_count(), &pairs)
}

/// Sends the branches to `old` to `new`, which has no phis, and erases `old`.
pub(super) fn replace_block(editor: &mut Editor, body: &Body, old: Block, new: Block) {
    let uses = editor.uses(Value::Block(old));
    let edges: SmallVec<[Use; 4]> = uses.filter(|at| editor.inst(at.user).op != Op::Phi).collect();
    for at in edges {
        editor.set_operand(at, Value::Block(new));
    }
    forget_variables(editor, body, old, new);
    editor.erase_block(old);
}

/// The variables that `block` described become unknown at the start of `at`, which other paths
/// reach too.
pub(super) fn forget_variables(editor: &mut Editor, body: &Body, block: Block, at: Block) {
    let Some(start) = body.first_insertion_point(at) else { return };
    for inst in body.insts(block) {
        if let Op::Debug(debug) = body.inst(inst).op {
            dead_code::forget_variable(editor, inst, debug.kind, start);
        }
    }
}
