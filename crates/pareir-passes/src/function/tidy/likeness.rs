//! What one instruction that stands for several may be.

use std::hash::Hasher;

use pareir_analysis::{call_has_attribute, function_refusal, instruction_refusal};
use pareir_ir::{AttrKind, Block, Body, Context, Editor, Inst, InstData, Op};
use rustc_hash::{FxHashMap, FxHasher};

/// Those of `blocks` that hash like another, which spares most of them a closer look.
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
        repeats.entry(hash).and_modify(|it| *it = true).or_insert(false);
    }
    hashed.into_iter().filter(|(_, hash)| repeats[hash]).map(|(block, _)| block).collect()
}

/// Whether the paths through `body` may be made to share code.
pub(super) fn allows_merging(cx: &Context, body: &Body) -> bool {
    // Which threads run such a call together depends on the branches before it.
    let is_convergent = |inst| call_has_attribute(cx, body, inst, AttrKind::Convergent);
    function_refusal(cx, body).is_none() && !body.all_insts().any(is_convergent)
}

pub(super) fn can_merge(cx: &Context, body: &Body, inst: Inst) -> bool {
    !matches!(body.inst(inst).op, Op::Phi | Op::Alloca(_))
        && !call_has_attribute(cx, body, inst, AttrKind::NoMerge)
        && instruction_refusal(cx, body, inst).is_none()
}

/// Leaves `kept` only what is also true of `other`.
pub(super) fn absorb(editor: &mut Editor, kept: Inst, other: &InstData) {
    let (cx, own) = (editor.cx, *editor.inst(kept));
    let location = editor.merge_locations(own.location, other.location);
    let mut common = cx[own.attachments].to_vec();
    common.retain(|attachment| cx[other.attachments].contains(attachment));
    editor.update(kept, |data| {
        data.flags &= other.flags;
        data.location = location;
        data.attachments = cx.intern(common.as_slice());
    });
}
