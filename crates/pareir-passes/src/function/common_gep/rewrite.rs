//! Carries out a schedule.

use pareir_analysis::{GepNodeId, GepParent};
use pareir_ir::{
    Body, DominatorTree, Editor, Inst, InstData, LocalName, MdSlot, MdSlotData, Op, Position,
    Table, Type, Use, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::links::Links;
use super::schedule::{Form, Schedule, Scheduled, ScheduledId};
use super::uses::{GepUse, Uses};
use super::{Input, debug_uses};
use crate::utils::dead_code;

pub(super) fn apply(
    input: Input,
    dominators: &DominatorTree,
    links: &Links,
    schedule: &Schedule,
    uses: &Uses,
) -> Option<Body> {
    let Input { cx, body, geps, .. } = input;
    let mut editor = Editor::new(cx, body);
    let name = editor.add_name("cgep");
    let mut rewriter = Rewriter {
        input,
        dominators,
        links,
        schedule,
        editor,
        name,
        results: Table::default(),
        casts: FxHashMap::default(),
        base_casts: FxHashMap::default(),
        orphans: Vec::new(),
    };

    for scheduled in schedule.geps.values() {
        let result = rewriter.emit(scheduled);
        rewriter.results.push(result);
    }
    for (id, link) in links.all.iter() {
        if let Some(access) = link.access {
            rewriter.redirect(access.address, schedule.of_link[id].map(GepParent::Derived));
        }
    }
    for &GepUse { at, member } in &uses.code {
        rewriter.redirect(at, rewriter.scheduled_for(geps.members[member].address));
    }
    let is_erased = |gep_use: &&GepUse| schedule.kept[gep_use.member].is_none();
    for &GepUse { at, member } in uses.unreachable.iter().filter(is_erased) {
        let poison = cx.poison(body.inst(geps.members[member].inst).ty);
        rewriter.editor.set_operand(at, Value::Const(poison));
    }
    for &gep_use in uses.debug.iter().filter(is_erased) {
        rewriter.redirect_debug_use(gep_use);
    }

    let Rewriter { mut editor, mut orphans, .. } = rewriter;
    for (_, member) in geps.members.iter().filter(|&(id, _)| schedule.kept[id].is_none()) {
        orphans.extend(
            body.operands(member.inst).iter().filter(|operand| operand.as_inst().is_some()),
        );
        editor.erase(member.inst);
    }
    dead_code::erase_unused(&mut editor, orphans);
    editor.finish()
}

struct Rewriter<'a> {
    input: Input<'a>,
    dominators: &'a DominatorTree,
    links: &'a Links,
    schedule: &'a Schedule,
    editor: Editor<'a>,
    name: LocalName,
    results: Table<ScheduledId, Inst>,
    casts: FxHashMap<(ScheduledId, Type), Value>,
    /// Casts of bases, by the GEP that each replaces. A phi needs the same value on each edge from
    /// one block.
    base_casts: FxHashMap<Value, Value>,
    /// Values that have lost a user.
    orphans: Vec<Value>,
}

impl Rewriter<'_> {
    fn emit(&mut self, scheduled: &Scheduled) -> Inst {
        let Input { cx, body, geps, .. } = self.input;
        let before_site = Position::Before(scheduled.site);
        let location = self.location(scheduled);
        let named_anew = |op| InstData::new(op, scheduled.ty).with_name(Some(self.name));
        let is_access = self.links.all[scheduled.last].access.is_some();

        let (data, pointer, indices) = match &scheduled.form {
            Form::New(spelling) => {
                let space = cx.address_space(scheduled.ty).expect("a member is not a vector");
                let ty = self.editor.pointer_to(spelling.source, space);
                let data = named_anew(Op::Gep(spelling.source));
                (data, self.address(scheduled.parent, ty, before_site), &spelling.indices[..])
            }
            &Form::Original(member) => {
                let gep = geps.members[member].inst;
                let original = *body.inst(gep);
                let operands = body.operands(gep);
                let stays = gep == scheduled.site;
                let keeps_name = !scheduled.is_shared && (stays || !is_access);
                let data = if keeps_name { original } else { named_anew(original.op) };
                // A cast that the original used is still at hand unless the GEP moves up.
                let keeps_pointer = geps.member(operands[0]).is_none()
                    && !scheduled.is_shared
                    && (stays || is_access);
                let pointer = if keeps_pointer {
                    operands[0]
                } else {
                    self.address(scheduled.parent, body.type_of(cx, operands[0]), before_site)
                };
                if stays {
                    self.orphans.extend((pointer != operands[0]).then_some(operands[0]));
                    self.editor.set_operand(Use { user: gep, index: 0 }, pointer);
                    self.editor.update(gep, |kept| {
                        kept.name = data.name;
                        kept.attachments = data.attachments;
                        kept.flags = scheduled.flags;
                        kept.location = location;
                    });
                    return gep;
                }
                (data, pointer, &operands[1..])
            }
        };
        let operands: SmallVec<[Value; 6]> = [pointer].iter().chain(indices).copied().collect();
        let data = data.with_flags(scheduled.flags).with_location(location);
        self.editor.insert(before_site, data, &operands)
    }

    fn location(&mut self, scheduled: &Scheduled) -> Option<MdSlot> {
        let input = self.input;
        let body = input.body;
        let sources = &self.links.sources[scheduled.last];
        let locations = sources.iter().map(|&node| body.inst(input.gep_of(node)).location);
        let merged =
            locations.reduce(|merged, next| self.editor.merge_locations(merged, next)).flatten();
        if !scheduled.is_away {
            return merged;
        }
        match self.links.all[scheduled.last].access {
            Some(access) => body.inst(access.address.user).location,
            // A debugger would seem to jump to a line that is not being run.
            None => Some(self.editor.derive_metadata(MdSlotData::LineZero(merged?))),
        }
    }

    /// What computes the address of an original GEP now, if anything does.
    fn scheduled_for(&self, address: GepParent<GepNodeId>) -> Option<GepParent<ScheduledId>> {
        Some(match address {
            GepParent::Base(base) => GepParent::Base(base),
            GepParent::Derived(node) => {
                GepParent::Derived(self.schedule.of_link[self.links.of(self.input.geps, node)?]?)
            }
        })
    }

    fn redirect(&mut self, at: Use, address: Option<GepParent<ScheduledId>>) {
        let Input { cx, body, .. } = self.input;
        let old = body.operands(at.user)[at.index as usize];
        let after_old = Position::After(old.as_inst().expect("a GEP is an instruction"));
        let ty = body.type_of(cx, old);
        let new = match address.expect("an address that code uses is scheduled") {
            GepParent::Base(base) => *(self.base_casts.entry(old))
                .or_insert_with(|| self.editor.cast_pointer(after_old, base, ty)),
            derived => self.address(derived, ty, after_old),
        };
        self.editor.set_operand(at, new);
    }

    /// `address` as a pointer of type `ty`. A base that needs a cast gets it at `position`.
    fn address(&mut self, address: GepParent<ScheduledId>, ty: Type, position: Position) -> Value {
        match address {
            GepParent::Base(base) => self.editor.cast_pointer(position, base, ty),
            GepParent::Derived(id) if self.schedule.geps[id].ty == ty => {
                Value::Inst(self.results[id])
            }
            GepParent::Derived(id) => *self.casts.entry((id, ty)).or_insert_with(|| {
                let result = self.results[id];
                self.editor.cast_pointer(Position::After(result), Value::Inst(result), ty)
            }),
        }
    }

    /// A use that is left on an erased GEP is told by the editor that its value is lost.
    fn redirect_debug_use(&mut self, GepUse { at, member }: GepUse) {
        let Input { body, geps, .. } = self.input;
        let at_hand = |address| match self.scheduled_for(address)? {
            GepParent::Base(base) => Some(base),
            GepParent::Derived(id) => {
                let site = self.schedule.geps[id].site;
                let from = body.block_of(site);
                let to = body.block_of(at.user);
                let comes_first =
                    if from == to { site < at.user } else { self.dominators.dominates(from, to) };
                comes_first.then_some(Value::Inst(self.results[id]))
            }
        };
        let address = geps.members[member].address;
        if let Some(value) = at_hand(address) {
            self.editor.set_operand(at, value);
        } else if let Some(run) = address.derived().map(|node| geps.nodes[node].run)
            && let Some(start) = at_hand(run.start)
        {
            debug_uses::describe_as_offset(&mut self.editor, at, start, run.bytes);
        }
    }
}
