//! Finds the code of one function that may be copies of each other, and merges two copies.

use std::hash::Hasher;

use pareir_analysis::{call_has_attribute, function_refusal, instruction_refusal};
use pareir_ir::{AttrKind, Block, Body, Context, Editor, Inst, InstData, Op};
use rustc_hash::{FxHashMap, FxHasher};

use crate::utils::copies::{Home, Instance, common_instruction};

/// The `blocks` that have the same `hash` as another one. The rest are spared a closer look.
pub(super) fn with_a_match(
    blocks: impl Iterator<Item = Block>,
    hash: impl Fn(Block, &mut FxHasher),
) -> Vec<Block> {
    let hashed = Vec::from_iter(blocks.map(|block| {
        let mut hasher = FxHasher::default();
        hash(block, &mut hasher);
        (block, hasher.finish())
    }));
    let mut repeats = FxHashMap::with_capacity_and_hasher(hashed.len(), Default::default());
    for &(_, hash) in &hashed {
        repeats.entry(hash).and_modify(|is_repeated| *is_repeated = true).or_insert(false);
    }
    hashed.into_iter().filter(|(_, hash)| repeats[hash]).map(|(block, _)| block).collect()
}

/// Whether the paths through `body` may be made to share code.
pub(super) fn allows_merging(cx: &Context, body: &Body) -> bool {
    // Which threads run a convergent call together depends on the branches before it.
    let is_convergent = |inst| call_has_attribute(cx, body, inst, AttrKind::Convergent);
    function_refusal(cx, body).is_none() && !body.all_insts().any(is_convergent)
}

pub(super) fn can_merge(cx: &Context, body: &Body, inst: Inst) -> bool {
    !matches!(body.inst(inst).op, Op::Phi | Op::Alloca(_))
        && !call_has_attribute(cx, body, inst, AttrKind::NoMerge)
        && instruction_refusal(cx, body, inst).is_none()
}

/// Makes `kept` stand for `other` as well, by leaving it only what is true of both.
pub(super) fn absorb(editor: &mut Editor, kept: Inst, other: &InstData) {
    let instance = |data| Instance { data, code: editor, bindings: None };
    let own = instance(editor.inst(kept));
    let mut common = common_instruction(editor.cx, Home::SameFunction, own, instance(other));
    common.location = editor.merge_locations(common.location, other.location);
    editor.update(kept, |data| *data = common);
}
