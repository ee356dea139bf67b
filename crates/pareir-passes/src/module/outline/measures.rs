//! The summary of one function: its candidates, and what it takes to price any candidate of them.

use std::ops::Range;
use std::sync::Arc;

use pareir_analysis::{Analyses, CostModel, RegionCandidates, TokenizedInst};
use pareir_ir::{AttrSet, Body, Context, Op, Value};

use super::constants::Constants;
use crate::Summary;
use crate::utils::extract::Heritage;

/// If more values than this live at once, the rest are in memory already.
const MAX_SAVED: u32 = 8;

pub(super) struct Measures {
    pub(super) candidates: Arc<RegionCandidates>,
    pub(super) constants: Constants,
    pub(super) attributes: AttrSet,
    /// The attributes that a function made of its code gets.
    pub(super) inherited: AttrSet,
    /// One before each position, and one for the end.
    cuts: Vec<Cut>,
    /// What the function grows by with its first call; zero if it has one.
    pub(super) missing_frame: u32,
    /// Whether a function made of its code can have the convention `preserve_most`.
    pub(super) supports_preserve_most: bool,
}

/// The place between two instructions.
#[derive(Clone, Copy, Default)]
struct Cut {
    bytes_before: u32,
    calls_before: u32,
    /// The values that live across this place and across no call, going by the order of the text.
    unsaved: u32,
}

impl Summary for Measures {
    fn of(cx: &Context, body: &Body, analyses: &dyn Analyses) -> Self {
        let candidates = analyses.region_candidates().clone();
        let model = CostModel::for_target(cx, body.target);
        let sizes = model.instructions(cx, body);
        let mut cuts = Vec::with_capacity(candidates.insts.len() + 1);
        cuts.push(Cut::default());
        let mut total = Cut::default();
        for &TokenizedInst { inst, .. } in &candidates.insts {
            let is_call = body.inst(inst).op.call().is_some() && body.intrinsic(cx, inst).is_none();
            total.bytes_before += sizes[inst];
            total.calls_before += u32::from(is_call);
            cuts.push(total);
        }
        count_unsaved(body, &candidates, &mut cuts);
        let is_leaf = total.calls_before == 0;
        let attributes = body.signature(cx).function;
        Self {
            constants: Constants::new(cx, body, &candidates),
            candidates,
            attributes,
            inherited: Heritage::attributes(cx, attributes),
            cuts,
            missing_frame: if is_leaf { model.frame(cx, attributes) } else { 0 },
            supports_preserve_most: body.target.supports_preserve_most(cx, attributes),
        }
    }
}

/// Fills in [`Cut::unsaved`]. A value lives from one cut to another, both included.
fn count_unsaved(body: &Body, candidates: &RegionCandidates, cuts: &mut [Cut]) {
    let mut params = vec![None; body.params().len()];
    let mut lives = Vec::new();
    for (position, tokenized) in candidates.insts.iter().enumerate() {
        for operand in body.operands(tokenized.inst) {
            if let Value::Param(param) = *operand {
                params[param as usize] = Some((0, position));
            }
        }
        let is_in_register = !matches!(body.inst(tokenized.inst).op, Op::Alloca(_));
        if is_in_register && let Some(users) = tokenized.users {
            lives.push((position + 1, users.last as usize));
        }
    }
    let mut changes = vec![0i32; cuts.len()];
    for (first, last) in params.into_iter().flatten().chain(lives) {
        if first <= last && cuts[first].calls_before == cuts[last].calls_before {
            changes[first] += 1;
            changes[last + 1] -= 1;
        }
    }
    let mut live = 0u32;
    for (cut, change) in cuts.iter_mut().zip(changes) {
        live = live.saturating_add_signed(change);
        cut.unsaved = live;
    }
}

impl Measures {
    pub(super) fn bytes(&self, positions: &Range<usize>) -> u32 {
        self.cuts[positions.end].bytes_before - self.cuts[positions.start].bytes_before
    }

    pub(super) fn calls(&self, positions: &Range<usize>) -> u32 {
        self.cuts[positions.end].calls_before - self.cuts[positions.start].calls_before
    }

    /// How many values would have to be kept across a call in place of a candidate that has none.
    pub(super) fn unsaved_across(&self, positions: &Range<usize>, outputs: usize) -> usize {
        let after = self.cuts[positions.end].unsaved.saturating_sub(outputs as u32);
        self.cuts[positions.start].unsaved.min(after).min(MAX_SAVED) as usize
    }
}
