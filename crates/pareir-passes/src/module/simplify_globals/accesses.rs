//! What is done with the address of each symbol.

use std::sync::Arc;

use pareir_analysis::{Analyses, code, is_memory_routine, is_volatile_call};
use pareir_ir::{
    Access, Body, CastOp, Const, ConstKind, Context, GlobalId, GlobalKind, GlobalSlot, Inst,
    Module, Op, Table, Value,
};

use crate::{Driver, Summary};

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Uses: u8 {
        const READ = 1;
        /// It is written, if only with its initializer.
        const WRITTEN = 1 << 1;
        /// A write may give it another value than its initializer.
        const CHANGED = 1 << 2;
        /// A write is of something other than a constant.
        const GIVEN_UNKNOWN = 1 << 3;
        /// An access is atomic, or a write cannot be erased.
        const FIXED = 1 << 4;
        const COMPARED = 1 << 5;
        /// Anything may be done with it. A volatile access counts too.
        const ESCAPES = 1 << 6;
    }
}

/// A plain write that reaches one symbol and nothing else.
pub(super) struct Write {
    pub(super) inst: Inst,
    pub(super) symbol: GlobalSlot,
    /// The constant that is stored, or that each byte is set to.
    value: Option<Const>,
    /// Whether this is a store at the symbol's own address.
    is_at_start: bool,
}

pub(super) struct Accesses {
    /// All but the `writes`.
    uses: Table<GlobalSlot, Uses>,
    pub(super) writes: Vec<Write>,
}

/// The accesses of the whole module.
pub(super) struct Census {
    pub(super) uses: Table<GlobalId, Uses>,
    /// In the order of the module's definitions.
    pub(super) functions: Vec<Arc<Accesses>>,
}

impl Census {
    pub(super) fn take(cx: &Context, module: &Module, driver: &dyn Driver) -> Self {
        let mut uses = Table::filled(module.globals.len(), Uses::empty());
        for used in module.symbols().flat_map(|(user, _)| module.references(cx, user)) {
            uses[used] |= Uses::ESCAPES;
        }
        let ids = Vec::from_iter(module.definitions().map(|(id, _)| id));
        let functions = driver.summaries::<Accesses>(module, &ids);
        for ((user, definition), accesses) in module.definitions().zip(&functions) {
            let bindings = &definition.bindings;
            for (slot, &found) in accesses.uses.iter() {
                if let Some(id) = bindings.global(slot) {
                    uses[id] |= found;
                }
            }
            let is_frozen = !accesses.writes.is_empty() && !driver.may_change(module, user);
            for write in &accesses.writes {
                let Some(id) = bindings.global(write.symbol) else { continue };
                let stored = write.value.filter(|_| write.is_at_start);
                let stored = stored.map(|value| bindings.in_module(cx, value));
                let restores = matches!(&module.globals[id].kind, GlobalKind::Variable(variable)
                    if stored.is_some() && stored == variable.initializer);
                let mut found = Uses::WRITTEN;
                found.set(Uses::CHANGED, !restores);
                found.set(Uses::GIVEN_UNKNOWN, write.value.is_none());
                found.set(Uses::FIXED, is_frozen);
                uses[id] |= found;
            }
        }
        Self { uses, functions }
    }
}

impl Summary for Accesses {
    fn of(cx: &Context, body: &Body, _: &dyn Analyses) -> Self {
        let uses = Table::filled(body.global_slots().len(), Uses::empty());
        let mut survey = Survey {
            cx,
            body,
            accesses: Self { uses, writes: Vec::new() },
            bases: Table::filled(body.inst_count(), None),
            uses_of_results: Table::filled(body.inst_count(), Uses::empty()),
            pending: Vec::new(),
        };
        code(cx, body).for_each(|inst| survey.visit(inst));
        while let Some(inst) = survey.pending.pop() {
            for &pointer in &body.operands(inst)[survey.sources(inst)] {
                survey.note(pointer, survey.uses_of_results[inst]);
            }
        }
        survey.accesses
    }
}

/// Notes each use on the pointer that it is made through, and from there passes it back to all that
/// the pointer may be computed from.
struct Survey<'a> {
    cx: &'a Context,
    body: &'a Body,
    accesses: Accesses,
    /// The one symbol that an instruction's result points into.
    bases: Table<Inst, Option<GlobalSlot>>,
    uses_of_results: Table<Inst, Uses>,
    /// The instructions that have uses to pass back.
    pending: Vec<Inst>,
}

impl Survey<'_> {
    fn visit(&mut self, inst: Inst) {
        let Self { cx, body, .. } = *self;
        let operands = body.operands(inst);
        let sources = self.sources(inst);
        if let [only] = operands[sources.clone()] {
            self.bases[inst] = self.base(only);
        }
        let is_routine = is_memory_routine(cx, body, inst) && !is_volatile_call(cx, body, inst);
        for (index, &operand) in operands.iter().enumerate() {
            let uses = match (body.inst(inst).op, index) {
                _ if sources.contains(&index) => Uses::empty(),
                (Op::Load(access), _) => Uses::READ | restraint(access),
                (Op::Store(access), 1) if access.is_simple() => {
                    self.write(inst, operand, operands[0])
                }
                (Op::Store(access), 1) => Uses::WRITTEN | Uses::CHANGED | restraint(access),
                (Op::CmpXchg { access, .. } | Op::AtomicRmw(_, access), 0) => {
                    Uses::READ | Uses::WRITTEN | Uses::CHANGED | restraint(access)
                }
                (Op::ICmp(_), _) => Uses::COMPARED,
                (Op::Call(_), 1) if is_routine => self.write(inst, operand, operands[2]),
                (Op::Call(_), 2) if is_routine => Uses::READ,
                (_, 0) if body.callee(cx, inst).is_some_and(|to| to.signature().is_some()) => {
                    Uses::empty()
                }
                _ => Uses::ESCAPES,
            };
            self.note(operand, uses);
        }
    }

    /// Records a write if it can be erased, and otherwise gives its uses. `source` is the stored
    /// value, the byte of a `memset` or the address that a copy reads.
    fn write(&mut self, inst: Inst, address: Value, source: Value) -> Uses {
        let Self { cx, body, .. } = *self;
        let Some(symbol) = self.base(address) else {
            return Uses::WRITTEN | Uses::CHANGED | Uses::FIXED;
        };
        let is_store = matches!(body.inst(inst).op, Op::Store(_));
        let is_copy = !is_store && cx.address_space(body.type_of(cx, source)).is_some();
        self.accesses.writes.push(Write {
            inst,
            symbol,
            value: source.as_const().filter(|_| !is_copy),
            is_at_start: is_store && body.symbol(cx, address).is_some(),
        });
        Uses::empty()
    }

    /// The positions of the operands into whose objects the result of `inst` points.
    fn sources(&self, inst: Inst) -> std::ops::Range<usize> {
        let Self { cx, body, .. } = *self;
        let data = body.inst(inst);
        let is_thread_local_address = || {
            let name = body.callee(cx, inst).and_then(|callee| callee.name);
            name.is_some_and(|name| cx[name].starts_with(b"llvm.threadlocal.address"))
        };
        match data.op {
            _ if cx.address_space(data.ty).is_none() => 0..0,
            Op::Gep(_) | Op::Cast(CastOp::BitCast) => 0..1,
            Op::Select => 1..3,
            Op::Phi => 0..body.operands(inst).len(),
            Op::Call(_) if is_thread_local_address() && body.operands(inst).len() == 2 => 1..2,
            _ => 0..0,
        }
    }

    fn base(&self, pointer: Value) -> Option<GlobalSlot> {
        let mut constant = match pointer {
            Value::Inst(inst) => return self.bases[inst],
            _ => pointer.as_const()?,
        };
        while let Some((base, _)) = split_address(self.cx, constant) {
            constant = base;
        }
        self.body.symbol(self.cx, Value::Const(constant))
    }

    fn note(&mut self, value: Value, uses: Uses) {
        match value {
            Value::Inst(inst) if !self.uses_of_results[inst].contains(uses) => {
                self.uses_of_results[inst] |= uses;
                self.pending.push(inst);
            }
            Value::Const(constant) => self.note_constant(constant, uses),
            _ => {}
        }
    }

    fn note_constant(&mut self, constant: Const, uses: Uses) {
        let cx = self.cx;
        if let ConstKind::Slot(slot) = cx[constant].kind {
            self.accesses.uses[slot] |= uses;
            return;
        }
        let mut other_parts = cx[constant].kind.parts();
        if let Some((base, indices)) = split_address(cx, constant) {
            self.note_constant(base, uses);
            other_parts = indices;
        }
        other_parts.iter().for_each(|&part| self.note_constant(part, Uses::ESCAPES));
    }
}

/// The base and the indices of a constant address that is computed from another.
fn split_address(cx: &Context, constant: Const) -> Option<(Const, &[Const])> {
    let ConstKind::Expr(expr) = &cx[constant].kind else { return None };
    let is_address = matches!(expr.op, Op::Gep(_) | Op::Cast(CastOp::BitCast))
        && cx.address_space(cx[constant].ty).is_some();
    let (&base, indices) = expr.operands.split_first()?;
    is_address.then_some((base, indices))
}

/// An atomic load may be a compare-and-exchange, which read-only memory does not allow.
fn restraint(access: Access) -> Uses {
    match access {
        Access { volatile: true, .. } => Uses::ESCAPES,
        Access { ordering: Some(_), .. } => Uses::FIXED,
        _ => Uses::empty(),
    }
}
