//! Keeps one of the blocks that do the same and go on to the same places. The back end does that
//! too, but never for landing pads, and only where the registers happen to agree.

use std::cell::LazyCell;
use std::collections::hash_map::Entry;
use std::hash::Hash;

use pareir_ir::digest::{InstParts, Operation, Policy};
use pareir_ir::{Block, Body, Editor, Inst, Op, Table, Use, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Input, LazyEditor, code_of, edges, likeness};
use crate::Report;

/// A shorter block is left to the back end, which knows whether the jump to it would be longer.
const FEWEST_INSTRUCTIONS: usize = 3;

/// Two blocks are twins if their words are equal.
#[derive(PartialEq, Eq, Hash)]
enum Word {
    Operation(Operation),
    /// The result at this position in the block.
    Own(usize),
    Other(Value),
    /// A successor's phi, which the next word is handed to.
    Phi(Inst),
}

/// The policy of twins. It leaves out annotations, and loosens a result of the block itself to its
/// position there.
struct Speller<'a> {
    body: &'a Body,
    block: Block,
    positions: &'a Table<Inst, usize>,
    words: Vec<Word>,
}

impl Speller<'_> {
    #[inline]
    fn word(&self, value: Value) -> Word {
        match value {
            Value::Inst(inst) if self.body.block_of(inst) == self.block => {
                Word::Own(self.positions[inst])
            }
            other => Word::Other(other),
        }
    }
}

impl Policy for Speller<'_> {
    type Key = ();

    #[inline]
    fn instruction(&mut self, parts: InstParts<'_>) {
        self.words.push(Word::Operation(parts.operation));
    }

    #[inline]
    fn operand(&mut self, (): &mut (), _: Use, operand: Value) {
        self.words.push(self.word(operand));
    }
}

/// The first block with some words, which stands for its twins.
struct Kept {
    block: Block,
    is_shared: bool,
}

pub(super) fn merge(input: Input, report: &mut Report) -> Option<Body> {
    let Input { cx, body, order, .. } = input;
    if order.len() < 3 {
        return None;
    }
    let is_contained = self_contained_blocks(body);
    // Later blocks first: once they are merged, those that lead to them may be twins too.
    let is_worth_merging =
        |block| body.pad(block).is_some() || code_of(body, block).count() >= FEWEST_INSTRUCTIONS;
    let blocks = order[1..].iter().rev().copied();
    let blocks = blocks.filter(|&block| is_contained[block] && is_worth_merging(block));
    let candidates = likeness::with_a_match(blocks, |block, hasher| {
        let operands = code_of(body, block).flat_map(|inst| body.operands(inst));
        operands.for_each(|operand| operand.as_const().hash(hasher));
    });
    let handed_over = edges::handed_over(body);
    let allows_merging = LazyCell::new(|| likeness::allows_merging(cx, body));
    let mut positions = Table::filled(body.inst_count(), 0);
    let mut editor = LazyEditor::new(input);
    let mut known = FxHashMap::default();
    let mut gone = FxHashSet::default();
    for block in candidates {
        for (position, inst) in code_of(body, block).enumerate() {
            positions[inst] = position;
        }
        let words = Vec::with_capacity(4 * body.insts(block).len());
        let mut speller = Speller { body, block, positions: &positions, words };
        let code = editor.code();
        for inst in code_of(body, block) {
            code.walk(inst, &mut speller);
        }
        for &Use { user, index } in &handed_over[block] {
            let value = speller.word(body.operands(user)[index as usize]);
            speller.words.extend([Word::Phi(user), value]);
        }
        match known.entry(speller.words) {
            Entry::Vacant(place) => _ = place.insert(Kept { block, is_shared: false }),
            Entry::Occupied(mut twin) => {
                if *allows_merging
                    && code_of(body, block).all(|inst| likeness::can_merge(cx, body, inst))
                {
                    let Kept { block: kept, is_shared } = twin.get_mut();
                    if !std::mem::replace(is_shared, true) {
                        edges::forget_variables(editor.get(), body, *kept, *kept);
                    }
                    replace(editor.get(), body, block, *kept);
                    gone.insert(block);
                    report.count("blocks-merged", 1);
                }
            }
        }
    }
    let mut editor = editor.editor?;
    edges::retain_entries(&mut editor, body, |_, from| !gone.contains(&from));
    editor.finish()
}

/// The blocks that another could stand in for: only their own edges take their results out.
fn self_contained_blocks(body: &Body) -> Table<Block, bool> {
    let is_plain = |block| body.block(block).address.is_none() && body.phis(block).next().is_none();
    let mut contained: Table<Block, bool> = body.blocks().map(is_plain).collect();
    for user in body.all_insts().filter(|&user| !body.inst(user).op.is_debug()) {
        let is_bound = matches!(body.inst(user).op, Op::CallBr(_) | Op::IndirectBr);
        for (index, &operand) in (0..).zip(body.operands(user)) {
            match operand {
                Value::Inst(used)
                    if body.block_of(used) != body.block_of_use(Use { user, index }) =>
                {
                    contained[body.block_of(used)] = false;
                }
                Value::Block(destination) if is_bound => contained[destination] = false,
                _ => {}
            }
        }
    }
    contained
}

fn replace(editor: &mut Editor, body: &Body, old: Block, kept: Block) {
    for (kept, other) in code_of(body, kept).zip(code_of(body, old)) {
        likeness::absorb(editor, kept, body.inst(other));
    }
    edges::replace_block(editor, body, old, kept);
}
