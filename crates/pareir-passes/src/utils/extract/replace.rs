//! Replaces regions with calls. Regions may use each other's results and lead into each other, so
//! all calls are placed before any use is changed.

mod site;

use indexmap::IndexMap;
use pareir_analysis::marked_allocation;
use pareir_ir::{Block, Body, Context, Editor, Inst, Name, Op, Position, Use, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::CallPlan;
use crate::Plan;

/// Replaces disjoint regions of one body with calls.
#[derive(Debug, PartialEq)]
pub struct ReplaceRegions {
    calls: Vec<CallPlan>,
}

impl ReplaceRegions {
    pub fn new(mut calls: Vec<CallPlan>) -> Self {
        calls.sort_by_cached_key(|call| *call.pieces[0].start());
        Self { calls }
    }
}

struct Rewrite<'a> {
    editor: Editor<'a>,
    body: &'a Body,
    callees: FxHashMap<Name, Value>,
    /// What stands for each output, and for each kept phi, outside its region.
    replacements: IndexMap<Inst, Value, FxBuildHasher>,
    /// The phis whose edges change, each with the operands that it gains.
    phis: IndexMap<Inst, Vec<Value>, FxBuildHasher>,
    /// The blocks whose terminators move.
    vacated: FxHashSet<Block>,
    /// New branches that may turn out to be the only way to their destination.
    jumps: Vec<Inst>,
}

impl Plan for ReplaceRegions {
    fn apply(&self, cx: &Context, body: &Body) -> Body {
        let plans = &self.calls;
        let mut rewrite = Rewrite {
            editor: Editor::new(cx, body),
            body,
            callees: FxHashMap::default(),
            replacements: IndexMap::default(),
            phis: IndexMap::default(),
            vacated: FxHashSet::default(),
            jumps: Vec::new(),
        };
        let calls: Vec<Inst> = plans.iter().map(|plan| rewrite.place_call(plan)).collect();
        rewrite.redirect_phis();
        let unmarked = plans.iter().flat_map(|plan| &plan.markers.unmarked);
        rewrite.unmark(unmarked.copied().collect());
        for plan in plans {
            rewrite.settle_markers(plan);
        }
        for (&old, &new) in &rewrite.replacements {
            rewrite.editor.replace_all_uses(Value::Inst(old), new);
        }
        for (plan, call) in plans.iter().zip(calls) {
            rewrite.pass_arguments(plan, call);
            rewrite.erase_region(plan);
        }
        rewrite.fold_single_edge_phis();
        rewrite.join_blocks();
        rewrite.editor.finish().unwrap_or_else(|| body.clone())
    }
}

impl Rewrite<'_> {
    fn redirect_phis(&mut self) {
        for (&phi, gained) in &self.phis {
            let kept = self.body.incoming(phi).filter(|(_, from)| !self.vacated.contains(from));
            let kept = kept.flat_map(|(value, from)| [value, Value::Block(from)]);
            let operands: Vec<_> = kept.chain(gained.iter().copied()).collect();
            self.editor.set_operands(phi, &operands);
        }
    }

    /// Erases all lifetime markers of `slots`.
    fn unmark(&mut self, slots: FxHashSet<Inst>) {
        if slots.is_empty() {
            return;
        }
        for marker in self.body.all_insts() {
            if marked_allocation(self.editor.cx, self.body, marker)
                .is_some_and(|slot| slots.contains(&slot))
            {
                self.editor.erase(marker);
            }
        }
    }

    fn settle_markers(&mut self, plan: &CallPlan) {
        let editor = &mut self.editor;
        for &marker in &plan.markers.dropped {
            if !editor.is_erased(marker) {
                editor.erase(marker);
            }
        }
        for &(marker, slot) in &plan.markers.recast {
            if editor.is_erased(marker) {
                continue;
            }
            let index = editor.arguments(editor.cx, marker).len();
            let ty = editor.type_of(editor.cx, editor.operands(marker)[index]);
            let pointer = editor.cast_pointer(Position::Before(marker), Value::Inst(slot), ty);
            if let Some(cast) = pointer.as_inst().filter(|&cast| cast != slot) {
                let name = editor.add_name("lt.cast");
                editor.update(cast, |data| data.name = Some(name));
            }
            editor.set_operand(Use { user: marker, index: index as u32 }, pointer);
        }
    }

    fn pass_arguments(&mut self, plan: &CallPlan, call: Inst) {
        for (&argument, index) in plan.arguments.iter().zip(1..) {
            let old = argument.as_inst().filter(|inst| plan.kept_phis.binary_search(inst).is_err());
            let new = old.and_then(|old| self.replacements.get(&old));
            self.editor.set_operand(Use { user: call, index }, *new.unwrap_or(&argument));
        }
    }

    fn erase_region(&mut self, plan: &CallPlan) {
        for &inst in plan.moved.iter().filter(|inst| plan.kept_phis.binary_search(inst).is_err()) {
            self.editor.erase(inst);
        }
        for piece in &plan.pieces[1..] {
            if self.body.inst(*piece.end()).op.is_terminator() {
                self.editor.erase_block(self.body.block_of(*piece.end()));
            }
        }
    }

    fn fold_single_edge_phis(&mut self) {
        for &phi in self.phis.keys() {
            if !self.editor.is_erased(phi)
                && let &[value, _] = self.editor.operands(phi)
            {
                self.editor.replace_all_uses(Value::Inst(phi), value);
                self.editor.erase(phi);
            }
        }
    }

    /// Merges each block that only a new branch leads to into the block of that branch. Each chain
    /// is joined from its head, so that no instruction moves twice.
    fn join_blocks(&mut self) {
        let editor = &mut self.editor;
        let link = |&jump: &Inst| {
            let to = editor.successors(jump).next()?;
            let uses = editor.uses(Value::Block(to));
            let mut edges = uses.filter(|at| editor.inst(at.user).op != Op::Phi);
            let is_only_way = edges.nth(1).is_none() && self.body.block(to).address.is_none();
            is_only_way.then(|| (editor.block_of(jump), (jump, to)))
        };
        let links: IndexMap<_, _, FxBuildHasher> = self.jumps.iter().filter_map(link).collect();
        let absorbed: FxHashSet<Block> = links.values().map(|&(_, to)| to).collect();
        for &head in links.keys().filter(|block| !absorbed.contains(block)) {
            let mut last = head;
            while let Some(&(jump, next)) = links.get(&last) {
                editor.erase(jump);
                for inst in editor.insts(next).collect::<Vec<_>>() {
                    editor.move_to(inst, Position::End(head));
                }
                editor.replace_all_uses(Value::Block(next), Value::Block(head));
                editor.erase_block(next);
                last = next;
            }
        }
    }
}
