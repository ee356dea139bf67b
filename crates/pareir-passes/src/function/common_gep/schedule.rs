//! Groups placed links into the GEPs that the function will have.

use la_arena::Idx;
use pareir_analysis::{
    GepMemberId, GepNodeId, GepParent, GepStep, joined_gep_flags, wrap_to_index,
};
use pareir_ir::{Flags, Inst, InstData, Op, Table, Type, Value};
use smallvec::SmallVec;

use super::Input;
use super::events::Change;
use super::links::{LinkId, Links};
use super::place::Place;
use super::spell::{Speller, Spelling};
use crate::Report;

pub(super) type ScheduledId = Idx<Scheduled>;

/// The GEPs that the function will have, and where each goes.
pub(super) struct Schedule {
    /// Parents come before their children.
    pub(super) geps: Table<ScheduledId, Scheduled>,
    /// The GEP that ends in each link; `None` for a link in the middle of a GEP.
    pub(super) of_link: Table<LinkId, Option<ScheduledId>>,
    /// For each original GEP that stays where it is, what it now stands for.
    pub(super) kept: Table<GepMemberId, Option<ScheduledId>>,
    pub(super) changes_something: bool,
}

pub(super) struct Scheduled {
    pub(super) parent: GepParent<ScheduledId>,
    pub(super) last: LinkId,
    pub(super) site: Inst,
    pub(super) ty: Type,
    pub(super) flags: Flags,
    pub(super) is_shared: bool,
    pub(super) is_away: bool,
    pub(super) form: Form,
}

pub(super) enum Form {
    /// The type and indices are those of this original GEP.
    Original(GepMemberId),
    New(Box<Spelling>),
}

/// Links in a row that are best kept together: all that a GEP did, or else just one.
#[derive(Clone, Copy)]
struct Piece<'a> {
    links: &'a [LinkId],
    original: Option<GepMemberId>,
}

impl Schedule {
    pub(super) fn new(
        input: Input,
        links: &Links,
        places: &Table<LinkId, Place>,
        report: &mut Report,
    ) -> Self {
        let schedule = Self {
            geps: Table::with_capacity(links.all.len()),
            of_link: Table::filled(links.all.len(), None),
            kept: Table::filled(input.geps.members.len(), None),
            changes_something: false,
        };
        let has_child_at_site = Table::filled(links.all.len(), false);
        let mut scheduler = Scheduler { input, links, places, has_child_at_site, report, schedule };

        // A link needs no instruction of its own if it serves only one child in its own block.
        let block_of = |id: LinkId| input.body.block_of(places[id].site);
        let mut is_inner = Table::filled(links.all.len(), false);
        for (id, link) in links.all.iter() {
            if let GepParent::Derived(parent) = link.parent {
                let serves_one = !links.all[parent].is_used && links.all[parent].child_count == 1;
                is_inner[parent] = serves_one && block_of(parent) == block_of(id);
                scheduler.has_child_at_site[parent] |= places[parent].site == places[id].site;
            }
        }
        let inner_parent =
            |&id: &LinkId| links.all[id].parent.derived().filter(|&parent| is_inner[parent]);
        let mut chain = Vec::new();
        for (last, _) in links.all.iter().filter(|&(id, _)| !is_inner[id]) {
            chain.clear();
            chain.extend(std::iter::successors(Some(last), inner_parent));
            chain.reverse();
            scheduler.schedule_chain(&chain);
        }
        scheduler.note_removals();
        scheduler.schedule
    }
}

struct Scheduler<'a> {
    input: Input<'a>,
    links: &'a Links,
    places: &'a Table<LinkId, Place>,
    /// Whether a child of the link has the same site. The child goes before the site, so the site
    /// itself cannot compute the link.
    has_child_at_site: Table<LinkId, bool>,
    report: &'a mut Report,
    schedule: Schedule,
}

impl<'a> Scheduler<'a> {
    /// Makes as few GEPs of a straight chain as its types allow.
    fn schedule_chain(&mut self, chain: &[LinkId]) {
        let mut pieces = SmallVec::<[Piece; 4]>::new();
        let mut rest = chain;
        while !rest.is_empty() {
            let piece = self.last_piece(rest);
            rest = &rest[..rest.len() - piece.links.len()];
            pieces.push(piece);
        }

        rest = chain;
        while let Some(first) = pieces.pop() {
            let mut length = first.links.len();
            let mut spelling = None;
            if first.original.is_none() || !pieces.is_empty() {
                let speller = self.speller(rest[0]);
                let mut steps = SmallVec::new();
                let mut can_join = self.append(&mut steps, first.links, speller.index_bits);
                if first.original.is_none() {
                    spelling = speller.spell(&steps);
                }
                while can_join && let Some(&Piece { links: next, .. }) = pieces.last() {
                    can_join = self.links.all[next[next.len() - 1]].access.is_none()
                        && self.append(&mut steps, next, speller.index_bits);
                    let Some(longer) = can_join.then(|| speller.spell(&steps)).flatten() else {
                        break;
                    };
                    length += next.len();
                    spelling = Some(longer);
                    pieces.pop();
                }
            }
            let form = spelling.map(|spelling| Form::New(Box::new(spelling)));
            let form = form.or(first.original.map(Form::Original));
            self.add(&rest[..length], form.expect("a single step can be spelled"));
            rest = &rest[length..];
        }
    }

    /// The piece that `chain` ends in. The GEP that is in the right place already is preferred.
    fn last_piece<'c>(&self, chain: &'c [LinkId]) -> Piece<'c> {
        let last = chain[chain.len() - 1];
        let is_in_place = |&node: &GepNodeId| self.input.gep_of(node) == self.places[last].site;
        let sources = (self.links.sources[last].iter().copied())
            .filter(|node| !(self.has_child_at_site[last] && is_in_place(node)));
        let in_place = sources.clone().filter(is_in_place);
        (in_place.chain(sources).find_map(|node| self.piece_written_by(node, chain)))
            .unwrap_or(Piece { links: &chain[chain.len() - 1..], original: None })
    }

    /// The end of `chain`, if the GEP that ends in `last` does exactly that.
    fn piece_written_by<'c>(&self, last: GepNodeId, chain: &'c [LinkId]) -> Option<Piece<'c>> {
        let nodes = &self.input.geps.nodes;
        let member = self.input.member_of(last);
        let length = member.written_steps.filter(|_| member.address.derived() == Some(last))?;
        let links = &chain[chain.len().checked_sub(length as usize)?..];
        let written = std::iter::successors(Some(last), |&node| nodes[node].parent.derived());
        let does_the_same = links.iter().rev().zip(written).all(|(&id, node)| {
            let link = &self.links.all[id];
            let node = &nodes[node];
            let parent = node.parent.derived().map(|parent| self.links.of(self.input.geps, parent));
            link.step.index() == node.step.index() && link.parent.derived().map(Some) == parent
        });
        let is_safe = member.is_plain || !self.is_shared(links);
        (does_the_same && is_safe).then_some(Piece { links, original: Some(nodes[last].member) })
    }

    fn is_shared(&self, links: &[LinkId]) -> bool {
        links.iter().any(|&id| self.links.sources[id].len() > 1)
    }

    /// Adds the steps of `links` to `steps`, and returns false if two offsets that meet overflow.
    fn append(&self, steps: &mut SmallVec<[GepStep; 4]>, links: &[LinkId], bits: u32) -> bool {
        links.iter().all(|&id| match (steps.last_mut(), self.links.all[id].step) {
            (Some(GepStep::Offset(total)), GepStep::Offset(bytes)) => {
                let sum = i128::from(*total) + i128::from(bytes);
                *total = wrap_to_index(sum, bits);
                sum == (*total).into()
            }
            (_, step) => {
                steps.push(step);
                true
            }
        })
    }

    fn speller(&self, first: LinkId) -> Speller<'a> {
        let Input { cx, body, sizes, .. } = self.input;
        let base = match self.parent_of(first) {
            GepParent::Base(base) => body.type_of(cx, base),
            GepParent::Derived(parent) => self.schedule.geps[parent].ty,
        };
        let space = cx.address_space(base).expect("a base is a pointer");
        let Op::Gep(written_source) = self.first_source(first).op else { unreachable!() };
        let index_bits = cx[body.target].layout.pointer(space).index_bits;
        Speller { cx, sizes, index_bits, pointee: cx.pointee(base), written_source }
    }

    fn parent_of(&self, first: LinkId) -> GepParent<ScheduledId> {
        let scheduled =
            |parent| self.schedule.of_link[parent].expect("parents are scheduled first");
        self.links.all[first].parent.map(scheduled)
    }

    fn first_source(&self, id: LinkId) -> &'a InstData {
        self.input.body.inst(self.input.gep_of(self.links.sources[id][0]))
    }

    fn add(&mut self, links: &[LinkId], mut form: Form) {
        let Input { cx, body, geps, .. } = self.input;
        let first = links[0];
        let last = links[links.len() - 1];
        let Place { site, is_away, .. } = self.places[last];
        // An access needs no copy of a GEP that stays beside it for the sake of other users.
        if self.links.all[last].access.is_some()
            && let Some(beside) =
                geps.member(Value::Inst(site)).and_then(|member| self.schedule.kept[member])
            && links.len() == 1
        {
            self.schedule.of_link[last] = Some(beside);
            return;
        }

        let is_shared = self.is_shared(links);
        let step_flags = links.iter().map(|&id| self.links.all[id].flags);
        let mut flags = step_flags.reduce(joined_gep_flags).unwrap_or_default();
        let ty = match &mut form {
            Form::Original(member) => {
                let original = body.inst(geps.members[*member].inst);
                flags = if is_shared { flags & original.flags } else { original.flags };
                original.ty
            }
            Form::New(spelling) => {
                let written = self.first_source(last).ty;
                let mut sources = self.links.sources[last].iter().copied();
                let whole = sources
                    .find(|&node| self.input.member_of(node).address.derived() == Some(node));
                if let Some(wanted) =
                    whole.and_then(|node| cx.pointee(body.inst(self.input.gep_of(node)).ty))
                {
                    self.speller(first).aim_at(spelling, wanted);
                }
                // A negative count overflows, as an unsigned number, when it is scaled.
                let count =
                    spelling.indices[0].as_const().and_then(|constant| cx.signed_value(constant));
                if count.is_some_and(|count| count < 0) {
                    flags -= Flags::NUW;
                }
                let space = cx.address_space(written).expect("a member is not a vector");
                cx[body.target].pointer_to(cx, spelling.reached, space)
            }
        };
        let stays = match form {
            Form::Original(member) => {
                Some(member).filter(|&member| geps.members[member].inst == site)
            }
            Form::New(_) => None,
        };
        self.note_changes(links, &form, is_shared, stays.is_some());
        let scheduled = Scheduled {
            parent: self.parent_of(first),
            last,
            site,
            ty,
            flags,
            is_shared,
            is_away,
            form,
        };
        let id = Some(self.schedule.geps.push(scheduled));
        self.schedule.of_link[last] = id;
        if let Some(member) = stays {
            self.schedule.kept[member] = id;
        }
    }

    fn note_changes(&mut self, links: &[LinkId], form: &Form, is_shared: bool, stays: bool) {
        let last = links[links.len() - 1];
        let gep = self.first_source(last);
        let Place { motion, refusal, .. } = self.places[last];
        if let Some(refusal) = refusal {
            refusal.note(self.report, gep);
        }
        if stays && !is_shared {
            return;
        }
        let member_of = |id: LinkId| self.input.geps.nodes[self.links.sources[id][0]].member;
        let is_joined = matches!(form, Form::New(_)) && member_of(links[0]) != member_of(last);
        let changes = [
            is_shared.then_some(Change::Shared),
            is_joined.then_some(Change::Joined),
            self.links.all[last].access.map(|_| Change::Separated),
            motion,
        ];
        let is_explained = changes.iter().any(Option::is_some);
        for change in changes.into_iter().flatten() {
            change.note(self.report, gep);
        }
        if !is_explained {
            Change::Rewritten.note(self.report, gep);
        }
        self.schedule.changes_something = true;
    }

    fn note_removals(&mut self) {
        let Input { body, geps, .. } = self.input;
        let mut is_needed = Table::filled(geps.members.len(), false);
        for (id, _) in self.links.all.iter() {
            for &node in &self.links.sources[id] {
                is_needed[geps.nodes[node].member] = true;
            }
        }
        for (id, member) in geps.members.iter().filter(|&(id, _)| self.schedule.kept[id].is_none())
        {
            let has_nodes =
                member.address.derived().is_some_and(|node| geps.nodes[node].member == id);
            if !is_needed[id] {
                let change =
                    if has_nodes { Change::RemovedUnused } else { Change::RemovedIdentity };
                change.note(self.report, body.inst(member.inst));
            }
            self.schedule.changes_something = true;
        }
    }
}
