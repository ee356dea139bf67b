//! Follows the pointers into each allocation, and decides what it is split into.

use pareir_ir::{
    Align, Body, Context, Inst, Lists, Table, Type, TypeData, Use, Value, uses_of_results,
};

use super::demand::{self, Demand, access_at, is_join};
use super::events::{KeptWhole, Refusal};
use super::tree::{MemberId, Tree};
use crate::utils::structured::{StructuredGep, allocated_type, constant_index};

/// What is known about the structured allocations of one body, and the pieces that each becomes.
pub(super) struct Survey<'a> {
    pub(super) cx: &'a Context,
    pub(super) body: &'a Body,
    pub(super) uses: Lists<Inst, Use>,
    pub(super) tree: Tree<'a>,
    pub(super) allocations: Vec<Candidate>,
    pub(super) refused: Vec<(Inst, Refusal)>,
    /// The phis and selects in use that are given the address of a member.
    pub(super) joins: Vec<Inst>,
    /// The member that each pointer is the address of, where constant indices tell.
    pub(super) addressed: Table<Inst, Option<MemberId>>,
    demands: Table<Inst, Demand>,
}

/// An allocation whose every use is understood.
pub(super) struct Candidate {
    pub(super) inst: Inst,
    pub(super) root: MemberId,
    pub(super) pieces: Vec<MemberId>,
}

impl Candidate {
    pub(super) fn is_split(&self) -> bool {
        self.pieces != [self.root]
    }
}

impl<'a> Survey<'a> {
    pub(super) fn new(cx: &'a Context, body: &'a Body) -> Self {
        let mut survey = Self {
            cx,
            body,
            uses: uses_of_results(body),
            tree: Tree::new(cx, body.target),
            allocations: Vec::new(),
            refused: Vec::new(),
            joins: Vec::new(),
            addressed: Table::filled(body.inst_count(), None),
            demands: demand::find(cx, body),
        };
        let dialect = cx[body.target].typed_pointers.then_some(Refusal::TypedPointers);
        for inst in body.all_insts() {
            let Some(ty) = allocated_type(cx, body, inst) else { continue };
            match dialect.or(survey.demands[inst].refusal(ty)) {
                None => survey.add(inst, ty),
                Some(refusal) if cx.indexed_type(ty, Some(0)).is_some() => {
                    survey.refused.push((inst, refusal));
                }
                Some(_) => {}
            }
        }
        survey.joins.sort_unstable();
        survey.joins.dedup();
        survey
    }

    /// The alignment of `address`, if it is that of a member of type `ty`.
    pub(super) fn safe_align(&self, address: Value, ty: Type) -> Option<Align> {
        let member = &self.tree[self.addressed[address.as_inst()?]?];
        (member.ty == ty).then_some(member.align)
    }

    fn add(&mut self, inst: Inst, ty: Type) {
        let root = self.tree.add_root(ty);
        self.addressed[inst] = Some(root);
        let mut pending = vec![(inst, root)];
        while let Some((pointer, member)) = pending.pop() {
            for position in 0..self.uses[pointer].len() {
                let at = self.uses[pointer][position];
                if let Some(gep) = StructuredGep::of(self.cx, self.body, at.user) {
                    self.addressed[at.user] = self.follow(member, gep, self.is_live(at.user));
                    pending.extend(self.addressed[at.user].map(|reached| (at.user, reached)));
                } else {
                    self.note_use(member, at);
                }
            }
        }
        let mut pieces = Vec::new();
        self.tree.choose_pieces(root, &mut pieces);
        self.allocations.push(Candidate { inst, root, pieces });
    }

    fn is_live(&self, pointer: Inst) -> bool {
        self.demands[pointer] != Demand::Nothing
    }

    fn follow(&mut self, base: MemberId, gep: StructuredGep, is_live: bool) -> Option<MemberId> {
        // Only a GEP that nothing depends on can have another type.
        (self.tree[base].ty == gep.source).then_some(())?;
        gep.steps(self.cx).try_fold(base, |member, (outer, index)| {
            let why = match (&self.cx[outer], constant_index(self.cx, index)) {
                (TypeData::Vector { scalable: true, .. }, _) => KeptWhole::Scalable,
                (_, None) => KeptWhole::VariableIndex,
                (_, Some(index)) => return self.tree.child(member, index),
            };
            if is_live {
                self.tree.keep_whole(member, why);
            }
            None
        })
    }

    fn note_use(&mut self, member: MemberId, at: Use) {
        match access_at(self.cx, self.body, at) {
            Some((access, _)) if access.is_simple() => self.tree.access(member),
            Some(_) => self.tree.keep_whole(member, KeptWhole::NotSimple),
            None if is_join(self.body.inst(at.user).op) && self.is_live(at.user) => {
                self.tree.keep_whole(member, KeptWhole::Joined);
                self.joins.push(at.user);
            }
            None => {}
        }
    }
}
