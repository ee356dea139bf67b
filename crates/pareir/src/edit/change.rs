//! What edits have made of one function.

use std::sync::Arc;

use pareir_ir::digest::{Decoder, Encodable, Encoder};
use pareir_ir::{
    self as ir, Body, Const, Context, Editor, Id, Label, MdSlot, Name, Op, Table, TailKind,
    VerifyError,
};

use super::blocks::drop_entries_of_lost_edges;
use super::{Attempt, Edits, rules};
use crate::view::Instruction;

#[derive(Default)]
pub(crate) struct Change {
    /// `None` if the body stayed as it was.
    pub(crate) body: Option<Arc<Body>>,
    /// What is wrong with that body. It can only be printed once it is in a module.
    pub(crate) fault: Option<VerifyError>,
    /// One for each slot that the body has gained.
    pub(super) referents: Vec<Referent>,
    /// Whether a call that was made or changed has no source location.
    pub(super) has_bare_calls: bool,
    pub(crate) notes: Notes,
}

/// What a new slot is to be bound to.
#[derive(Clone, Copy)]
pub(super) enum Referent {
    /// A symbol that the module has.
    Symbol(Label),
    /// What the slot's facts describe, which another function may have declared by then.
    Declaration(Label),
    /// A new variable. Its initializer holds slots of the body.
    Local { stem: Name, initializer: Const, is_constant: bool },
}

/// What a pass has to say.
#[derive(Default)]
pub(crate) struct Notes {
    pub(crate) remarks: Vec<OwnRemark>,
    pub(crate) counters: Vec<(&'static str, u64)>,
}

#[derive(Clone, Copy)]
pub(crate) struct OwnRemark {
    pub(crate) is_passed: bool,
    pub(crate) name: Name,
    pub(crate) reason: Name,
    pub(crate) location: Option<MdSlot>,
}

impl Notes {
    pub(super) fn remark(
        &mut self,
        cx: &Context,
        is_passed: bool,
        name: &str,
        reason: &str,
        location: Option<MdSlot>,
    ) {
        let name = cx.name(name);
        let reason = cx.name(reason);
        self.remarks.push(OwnRemark { is_passed, name, reason, location });
    }

    pub(super) fn count(&mut self, counter: &'static str, amount: u64) {
        match self.counters.iter_mut().find(|(name, _)| *name == counter) {
            Some((_, total)) => *total = total.saturating_add(amount),
            None => self.counters.push((counter, amount)),
        }
    }
}

impl Edits<'_> {
    /// The error is the first mistake.
    pub(crate) fn finish(mut self) -> Attempt<Change> {
        if let Some(mistake) = self.mistake.take() {
            return Err(mistake);
        }
        let cx = self.cx();
        let mut body = None;
        let mut fault = None;
        let mut has_bare_calls = false;
        if let Some(mut editor) = self.editor.take() {
            if self.has_changed_edges {
                drop_entries_of_lost_edges(&mut editor);
            }
            self.check_nothing_dangles(&editor)?;
            for &inst in self.touched.iter().filter(|&&inst| !editor.is_erased(inst)) {
                let blame = |fault| format!("{} {fault}", self.describe(&editor, inst));
                rules::check(&editor, inst).map_err(blame)?;
                has_bare_calls |=
                    editor.inst(inst).op.call().is_some() && editor.inst(inst).location.is_none();
            }
            let suspects = self.suspects(&editor);
            body = editor.finish().map(Arc::new);
            fault = body.as_ref().and_then(|body| find_fault(cx, body, suspects));
        }
        Ok(Change {
            fault,
            referents: if body.is_some() { self.slots.referents } else { Vec::new() },
            has_bare_calls,
            body,
            notes: self.notes,
        })
    }

    /// The instructions that the edits can have made invalid, by their ids in the finished body.
    /// `None` stands for all, since a change to the control flow can affect any.
    fn suspects(&self, editor: &Editor<'_>) -> Option<Vec<ir::Inst>> {
        let is_new = |inst: ir::Inst| inst.index() >= self.original.inst_count();
        let shapes_flow = |&inst: &ir::Inst| {
            let op = editor.inst(inst).op;
            op.is_pad() || op == Op::Resume || (op.is_terminator() && is_new(inst))
        };
        if self.has_changed_edges
            || editor.blocks().count() != self.original.block_count()
            || self.touched.iter().chain(&self.erased).any(shapes_flow)
        {
            return None;
        }

        let mut is_touched = Table::filled(editor.inst_count(), false);
        self.touched.iter().for_each(|&inst| is_touched[inst] = true);
        let mut suspects = Vec::with_capacity(self.touched.len());
        let insts = editor.blocks().flat_map(|block| editor.insts(block));
        let mut follows_new_code = false;
        for (position, inst) in insts.enumerate() {
            // These have rules about what stands beside them.
            let op = editor.inst(inst).op;
            let is_fussy = match op {
                Op::Call(call) => editor.cx[call].tail == Some(TailKind::MustTail),
                _ => follows_new_code && (op == Op::Phi || op.is_pad()),
            };
            suspects.extend((is_touched[inst] || is_fussy).then(|| ir::Inst::from_index(position)));
            follows_new_code = (follows_new_code || is_new(inst)) && !op.is_terminator();
        }
        Some(suspects)
    }

    fn describe(&self, editor: &Editor<'_>, inst: ir::Inst) -> String {
        match self.function {
            Some(function) if inst.index() < self.original.inst_count() => {
                format!("`{}`", Instruction { function, id: inst })
            }
            _ => format!("a new `{}`", editor.inst(inst).op.keyword()),
        }
    }

    /// A body with one of these faults cannot even be made.
    fn check_nothing_dangles(&self, editor: &Editor<'_>) -> Attempt {
        let describe = |inst: ir::Inst| self.describe(editor, inst);
        for &inst in self.erased.iter().filter(|&&inst| editor.is_used(ir::Value::Inst(inst))) {
            let mut users = editor.uses(ir::Value::Inst(inst)).map(|at| at.user);
            if let Some(user) = users.find(|&user| !editor.inst(user).op.is_debug()) {
                return Err(format!(
                    "{} is erased, but {} uses it",
                    describe(inst),
                    describe(user)
                ));
            }
        }
        for block in editor.blocks() {
            let last = editor.terminator(block).ok_or("a block is empty")?;
            if !editor.inst(last).op.is_terminator() {
                return Err(format!("a block ends in {}, which is no terminator", describe(last)));
            }
        }
        let insts = editor.blocks().flat_map(|block| editor.insts(block));
        for inst in insts.take_while(|_| self.has_changed_edges) {
            let mut named = editor.operands(inst).iter().filter_map(|operand| operand.as_block());
            if named.any(|block| !editor.has_block(block)) {
                return Err(format!("{} names a block that is erased", describe(inst)));
            }
        }
        Ok(())
    }
}

/// Verifying a whole body costs as much as a quick pass does.
fn find_fault(cx: &Context, body: &Body, suspects: Option<Vec<ir::Inst>>) -> Option<VerifyError> {
    let Some(suspects) = suspects else { return ir::verify(cx, body).err() };
    let fault = ir::verify_some(cx, body, suspects).err();
    debug_assert_eq!(fault.is_some(), ir::verify(cx, body).is_err(), "the suspects are too few");
    fault
}

type Stored = ((Vec<Referent>, bool), Vec<OwnRemark>);

impl Change {
    /// `input` is the body that was edited. Counters are left out: what is reused counts for nothing.
    pub(crate) fn encode(&self, cx: &Context, input: &Body) -> Option<Vec<u8>> {
        let more: Stored =
            ((self.referents.clone(), self.has_bare_calls), self.notes.remarks.clone());
        pareir_cache::encode_change(cx, input, &self.body, &more).filter(|_| self.fault.is_none())
    }

    pub(crate) fn decode(cx: &Context, input: &Body, bytes: &[u8]) -> Option<Self> {
        let (body, ((referents, has_bare_calls), remarks)) =
            pareir_cache::decode_change::<Stored>(cx, input, bytes)?;
        let slot_count = body.as_deref().unwrap_or(input).global_slots().len();
        let mut locations = remarks.iter().filter_map(|remark| remark.location);
        let is_sound = slot_count == input.global_slots().len() + referents.len()
            && locations.all(|slot| input.metadata_slots().get(slot).is_some());
        let notes = Notes { remarks, counters: Vec::new() };
        is_sound.then_some(Self { body, fault: None, referents, has_bare_calls, notes })
    }
}

impl Encodable for Referent {
    fn encode(&self, out: &mut Encoder) {
        match *self {
            Self::Symbol(label) => (0u8, label).encode(out),
            Self::Declaration(label) => (1u8, label).encode(out),
            Self::Local { stem, initializer, is_constant } => {
                (2u8, (stem, (initializer, is_constant))).encode(out);
            }
        }
    }

    fn decode(from: &mut Decoder) -> Option<Self> {
        match u8::decode(from)? {
            0 => Label::decode(from).map(Self::Symbol),
            1 => Label::decode(from).map(Self::Declaration),
            _ => {
                let (stem, (initializer, is_constant)) = Encodable::decode(from)?;
                Some(Self::Local { stem, initializer, is_constant })
            }
        }
    }
}

impl Encodable for OwnRemark {
    fn encode(&self, out: &mut Encoder) {
        ((self.is_passed, self.location), (self.name, self.reason)).encode(out);
    }

    fn decode(from: &mut Decoder) -> Option<Self> {
        let ((is_passed, location), (name, reason)) = Encodable::decode(from)?;
        Some(Self { is_passed, name, reason, location })
    }
}
