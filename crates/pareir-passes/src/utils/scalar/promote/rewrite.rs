//! Replaces loads with the values that reach them.

use pareir_ir::{
    AttrKind, Body, ConstKind, Context, Editor, Id, Inst, InstData, MAX_NESTING, MdSlot, Op,
    Position, Table, Type, Use, Value,
};
use rustc_hash::FxHashMap;

use super::reaching::{Solution, Source};
use super::uses::{Effect, Uses, allocated_type, is_view};
use crate::utils::scalar::debug::{self, Variable};
use crate::{Remark, Report};

pub(super) struct Rewriter<'a> {
    pub(super) editor: Editor<'a>,
    body: &'a Body,
    /// The value of each load, which may be another load. Users move once, at the end of a round.
    values: Table<Inst, Option<Value>>,
    loads: Vec<Inst>,
    /// The stores and resets of promoted allocations. They stay until the end of a round, since an
    /// address that one stores escapes to the users of the loads.
    writes: Vec<Inst>,
    phis: Vec<Inst>,
    described_phis: Vec<(Inst, Variable)>,
    /// Allocations whose address a promoted one held.
    released: Vec<Inst>,
    operands: Vec<Value>,
    /// Where each promoted allocation was first accessed.
    promoted: Vec<Option<MdSlot>>,
    phi_count: usize,
}

impl<'a> Rewriter<'a> {
    pub(super) fn new(cx: &'a Context, body: &'a Body) -> Self {
        let editor = Editor::new(cx, body);
        let values = Table::filled(body.inst_count(), None);
        Self {
            editor,
            body,
            values,
            loads: Vec::new(),
            writes: Vec::new(),
            phis: Vec::new(),
            described_phis: Vec::new(),
            released: Vec::new(),
            operands: Vec::new(),
            promoted: Vec::new(),
            phi_count: 0,
        }
    }

    pub(super) fn replace(&mut self, allocation: Inst, ty: Type, uses: &Uses, solution: &Solution) {
        let editor = &mut self.editor;
        let first_phi = editor.inst_count();
        let value_of = |editor: &Editor, source| match source {
            Source::Uninitialized => Value::Const(editor.cx.undef(ty)),
            Source::Unreachable => Value::Const(editor.cx.poison(ty)),
            Source::Store(store) => editor.operands(store)[0],
            Source::Phi(index) => Value::Inst(Inst::from_index(first_phi + index as usize)),
        };
        // Phis can use each other, so all exist before any has operands.
        let phi = InstData::new(Op::Phi, ty).with_name(editor.inst(allocation).name);
        let earlier_phis = self.phis.len();
        for &(block, _) in &solution.phis {
            self.phis.push(editor.insert(Position::Start(block), phi, &[]));
        }
        let phis = &self.phis[earlier_phis..];
        for (&phi, (_, edges)) in phis.iter().zip(&solution.phis) {
            self.operands.clear();
            for &(source, from) in &solution.edges[edges.clone()] {
                self.operands.extend([value_of(editor, source), Value::Block(from)]);
            }
            editor.set_operands(phi, &self.operands);
        }
        for &(load, source) in &solution.loads {
            self.values[load] = Some(value_of(editor, source));
            self.loads.push(load);
        }

        let stores = uses
            .accesses
            .iter()
            .filter_map(|&(inst, effect)| (effect == Effect::Store).then_some(inst));
        for variable in debug::take_variables(editor, &uses.debug, ty, stores.clone(), self.body) {
            for store in stores.clone() {
                variable.describe(editor, Position::Before(store), editor.operands(store)[0]);
            }
            self.described_phis.extend(phis.iter().map(|&phi| (phi, variable)));
        }
        if editor.cx.address_space(ty).is_some() {
            self.released.extend(
                stores.filter_map(|store| allocation_of(editor, editor.operands(store)[0])),
            );
        }
        self.promoted.push(uses.accesses.iter().find_map(|&(inst, _)| editor.inst(inst).location));

        for &at in &uses.assumptions {
            drop_assumption(editor, at);
        }
        let writes = uses
            .accesses
            .iter()
            .filter(|&&(inst, effect)| effect != Effect::Load && inst != allocation);
        self.writes.extend(writes.map(|&(inst, _)| inst));
        for &inst in uses.markers.iter().chain(&uses.pointers) {
            editor.erase(inst);
        }
    }

    /// Finishes the replacements so far, and gives the allocations that are worth another look.
    pub(super) fn end_round(&mut self) -> Vec<Inst> {
        self.writes.drain(..).for_each(|write| self.editor.erase(write));
        for load in std::mem::take(&mut self.loads) {
            let value = self.final_value(load);
            self.editor.replace_all_uses(Value::Inst(load), value);
            self.editor.erase(load);
        }
        self.describe_phis();
        self.remove_trivial_phis();
        let mut released = std::mem::take(&mut self.released);
        released.sort_unstable();
        released.dedup();
        released.retain(|&allocation| !self.editor.is_erased(allocation));
        released
    }

    pub(super) fn finish(self, report: &mut Report) -> Option<Body> {
        report.count("promoted", self.promoted.len() as u32);
        report.count("phis", self.phi_count as u32);
        report.remarks.extend(self.promoted.into_iter().map(|location| Remark {
            passed: true,
            name: "Promoted",
            reason: "an allocation became SSA values",
            location,
        }));
        self.editor.finish()
    }

    fn final_value(&mut self, load: Inst) -> Value {
        let next = |values: &Table<_, _>, value: Value| *values.get(value.as_inst()?)?;
        let chain =
            std::iter::successors(Some(Value::Inst(load)), |&value| next(&self.values, value));
        let end = chain.last().expect("the chain starts at the load");
        let mut link = Value::Inst(load);
        while let (Value::Inst(inst), Some(following)) = (link, next(&self.values, link)) {
            self.values[inst] = Some(end);
            link = following;
        }
        end
    }

    fn describe_phis(&mut self) {
        let editor = &mut self.editor;
        let mut heads = FxHashMap::default();
        for (phi, variable) in self.described_phis.drain(..) {
            let block = editor.block_of(phi);
            let head = *heads.entry(block).or_insert_with(|| {
                let phis = editor.insts(block).take_while(|&inst| editor.inst(inst).op == Op::Phi);
                self.body.pad(block).or_else(|| phis.last()).unwrap_or(phi)
            });
            // A `catchswitch` leaves no room.
            if !editor.inst(head).op.is_terminator() {
                variable.describe(editor, Position::After(head), Value::Inst(phi));
            }
        }
    }

    fn remove_trivial_phis(&mut self) {
        let editor = &mut self.editor;
        let mut pending = std::mem::take(&mut self.phis);
        self.phi_count += pending.len();
        while let Some(phi) = pending.pop() {
            if !editor.is_erased(phi)
                && let Some(value) = only_value(editor, phi)
            {
                let users = editor.uses(Value::Inst(phi)).map(|at| at.user);
                let is_new = |user: &Inst| user.index() >= self.body.inst_count();
                pending
                    .extend(users.filter(is_new).filter(|&user| editor.inst(user).op == Op::Phi));
                editor.replace_all_uses(Value::Inst(phi), value);
                editor.erase(phi);
                self.released.extend(allocation_of(editor, value));
                self.phi_count -= 1;
            }
        }
    }
}

/// The one value that can stand for all that `phi` merges.
fn only_value(editor: &Editor, phi: Inst) -> Option<Value> {
    let mut only = None;
    let mut undefined = None;
    for (value, _) in editor.incoming(phi).filter(|&(value, _)| value != Value::Inst(phi)) {
        match value.as_const().map(|constant| &editor.cx[constant].kind) {
            Some(ConstKind::Undef) => undefined = Some(value),
            Some(ConstKind::Poison) => undefined = undefined.or(Some(value)),
            _ if *only.get_or_insert(value) != value => return None,
            _ => {}
        }
    }
    match (only, undefined) {
        (Some(value), Some(_)) => is_defined_everywhere(editor, value).then_some(value),
        _ => only.or(undefined),
    }
}

/// Whether `value` can replace `undef`: it is available in every block, and is never poison.
fn is_defined_everywhere(editor: &Editor, value: Value) -> bool {
    use ConstKind::*;
    let cx = editor.cx;
    match value {
        Value::Const(constant) => {
            matches!(cx[constant].kind, Int(_) | Float(_) | Null | Zero | Slot(_))
        }
        Value::Param(index) => {
            editor.signature(cx).params[index as usize].has(cx, AttrKind::NoUndef)
        }
        Value::Inst(inst) => {
            editor.block_of(inst).index() == 0 && allocated_type(cx, editor, inst).is_some()
        }
        Value::Block(_) | Value::Metadata(_) => false,
    }
}

/// The allocation that `pointer` is a view of. Views can form a cycle in unreachable code.
fn allocation_of(editor: &Editor, pointer: Value) -> Option<Inst> {
    let cx = editor.cx;
    let viewed =
        |&inst: &Inst| is_view(cx, editor, inst).then(|| editor.operands(inst)[0].as_inst())?;
    let base = std::iter::successors(pointer.as_inst(), viewed).take(MAX_NESTING as usize).last();
    base.filter(|&inst| allocated_type(cx, editor, inst).is_some())
}

/// Makes the bundle of an `llvm.assume` that holds the operand `at` say nothing.
fn drop_assumption(editor: &mut Editor, at: Use) {
    let cx = editor.cx;
    let mut call = cx[editor.inst(at.user).op.call().expect("an assumption is a call")].clone();
    let mut end = 1 + call.signature.params.len() as u32;
    let holder = call.bundles.iter_mut().find(|bundle| {
        end += bundle.len;
        at.index < end
    });
    holder.expect("only a bundle can pass a pointer to `llvm.assume`").tag = cx.name("ignore");
    editor.update(at.user, |data| data.op = Op::Call(cx.intern(&call)));
    let ty = editor.type_of(cx, editor.operands(at.user)[at.index as usize]);
    editor.set_operand(at, Value::Const(cx.poison(ty)));
}
