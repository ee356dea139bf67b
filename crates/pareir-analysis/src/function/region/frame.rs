//! What a region means for the stack frame: allocations and their lifetime markers.

use indexmap::IndexSet;
use pareir_ir::{AttrKind, Body, CastOp, Cfg, Context, Inst, Intrinsic, Op, Table, Use, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::intrinsics::intrinsic_name;
use super::refusal::returns_twice;
use super::{
    Destination, Refusal, RegionInterface, RegionTables, declares_scope, instruction_refusal,
    insts_of, is_lifetime_marker,
};

/// What becomes of lifetime markers and declarations of alias scopes. None moves into the new function.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MarkerPlan {
    pub before_call: Vec<Inst>,
    pub after_call: Vec<Inst>,
    pub dropped: Vec<Inst>,
    /// Allocations that lose all their markers, also those outside the region. They are then
    /// always alive.
    pub unmarked: Vec<Inst>,
    /// Markers whose pointer is a cast made in the region, each with its allocation.
    pub recast: Vec<(Inst, Inst)>,
    pub declares_scopes: bool,
}

/// The lifetime markers of a body, and the allocations that they mark.
pub(super) struct Markers {
    slot_of: FxHashMap<Inst, Inst>,
    of_slot: FxHashMap<Inst, Vec<Inst>>,
    all_are_known: bool,
}

impl Markers {
    pub(super) fn new(cx: &Context, body: &Body) -> Self {
        let mut this = Self {
            slot_of: FxHashMap::default(),
            of_slot: FxHashMap::default(),
            all_are_known: true,
        };
        for marker in body.all_insts().filter(|&inst| is_lifetime_marker(cx, body, inst)) {
            match marked_allocation(cx, body, marker) {
                Some(slot) => {
                    this.slot_of.insert(marker, slot);
                    this.of_slot.entry(slot).or_default().push(marker);
                }
                None => this.all_are_known = false,
            }
        }
        this
    }

    pub(super) fn slot(&self, marker: Inst) -> Option<Inst> {
        self.slot_of.get(&marker).copied()
    }

    fn of(&self, slot: Inst) -> &[Inst] {
        self.of_slot.get(&slot).map_or(&[], Vec::as_slice)
    }
}

/// If `marker` is a lifetime marker, the `alloca` that its pointer is, or is a cast of.
pub fn marked_allocation(cx: &Context, body: &Body, marker: Inst) -> Option<Inst> {
    const MAX_CASTS: usize = 8;
    if !is_lifetime_marker(cx, body, marker) {
        return None;
    }
    let mut pointer = *body.arguments(cx, marker).last()?;
    let is_zero =
        |index: &Value| index.as_const().and_then(|number| cx.unsigned_value(number)) == Some(0);
    for _ in 0..MAX_CASTS {
        let inst = pointer.as_inst()?;
        match (body.inst(inst).op, body.operands(inst)) {
            (Op::Alloca(_), _) => return Some(inst),
            (Op::Cast(CastOp::BitCast) | Op::Gep(_), [base, rest @ ..])
                if rest.iter().all(is_zero) =>
            {
                pointer = *base;
            }
            _ => return None,
        }
    }
    None
}

/// Whether no callee can have a use for the frame of `body`.
pub(super) fn is_private(cx: &Context, body: &Body) -> bool {
    let signature = body.signature(cx);
    !signature.function_type(cx).variadic
        && !signature.params.iter().any(|set| set.has(cx, AttrKind::ByVal))
        && body.all_insts().all(|inst| {
            !matches!(body.inst(inst).op, Op::Alloca(_))
                && !returns_twice(cx, body, inst)
                && (intrinsic_name(cx, body, inst).is_none()
                    || instruction_refusal(cx, body, inst).is_none())
        })
}

impl RegionInterface {
    pub(super) fn check_frame(
        &self,
        cx: &Context,
        body: &Body,
        tables: &RegionTables,
    ) -> Result<(), Refusal> {
        let is_inner = |inst: Inst, stem: &[u8]| {
            intrinsic_name(cx, body, inst).is_some_and(|name| name.starts_with(stem))
                && self.code.contains(&inst)
        };
        for &inst in &self.code {
            if matches!(body.inst(inst).op, Op::Alloca(_)) {
                self.private_accesses(cx, body, tables, inst).ok_or(Refusal::AllocaOutlives)?;
            } else if is_inner(inst, b"stacksave") {
                let mut users = tables.uses[inst].iter().map(|at| at.user);
                if !users
                    .all(|user| body.inst(user).op.is_debug() || is_inner(user, b"stackrestore"))
                {
                    return Err(Refusal::StackRestore);
                }
            } else if is_inner(inst, b"stackrestore") {
                let saved = body.arguments(cx, inst).first().and_then(|saved| saved.as_inst());
                saved
                    .filter(|&saved| is_inner(saved, b"stacksave"))
                    .ok_or(Refusal::StackRestore)?;
            }
        }
        Ok(())
    }

    /// The accesses to `slot`, if all are in the region and its address goes nowhere else.
    fn private_accesses(
        &self,
        cx: &Context,
        body: &Body,
        tables: &RegionTables,
        slot: Inst,
    ) -> Option<Vec<Inst>> {
        use Intrinsic::{LifetimeEnd, LifetimeStart, Memcpy, Memmove, Memset};
        let mut accesses = Vec::new();
        let mut pending = vec![slot];
        while let Some(pointer) = pending.pop() {
            for &Use { user, index } in &tables.uses[pointer] {
                match (body.inst(user).op, body.intrinsic(cx, user)) {
                    (Op::Debug(_), _) => {}
                    (_, Some(LifetimeStart | LifetimeEnd)) if tables.markers.all_are_known => {}
                    _ if !self.code.contains(&user) => return None,
                    (Op::Gep(_) | Op::Cast(CastOp::BitCast), _) => pending.push(user),
                    (Op::Load(_), _) | (_, Some(Memcpy | Memmove | Memset)) => accesses.push(user),
                    (Op::Store(_), _) if index == 1 => accesses.push(user),
                    _ => return None,
                }
            }
        }
        Some(accesses)
    }

    pub(super) fn plan_markers(
        &self,
        cx: &Context,
        body: &Body,
        tables: &RegionTables,
    ) -> Result<MarkerPlan, Refusal> {
        let mut plan = MarkerPlan::default();
        let markers = &tables.markers;
        let is_alloca = |inst: &Inst| matches!(body.inst(*inst).op, Op::Alloca(_));
        let mut unmarked: IndexSet<Inst, FxBuildHasher> =
            self.code.iter().copied().filter(is_alloca).collect();
        let mut ended = FxHashSet::default();
        let mut is_first_effect = true;
        for inst in self.pieces.iter().flat_map(insts_of) {
            let op = body.inst(inst).op;
            if declares_scope(cx, body, inst) {
                plan.declares_scopes = true;
                plan.before_call.push(inst);
                continue;
            } else if !is_lifetime_marker(cx, body, inst) {
                is_first_effect &= op.is_debug()
                    || matches!(op, Op::Cast(_) | Op::Gep(_) | Op::Binary(_) | Op::ICmp(_))
                    || matches!(op, Op::Phi | Op::Select);
                is_first_effect &= self.pieces[0].contains(&inst);
                continue;
            }
            let slot = markers.slot(inst).filter(|_| markers.all_are_known);
            let slot = slot.ok_or(Refusal::UnknownLifetime)?;
            if body.intrinsic(cx, inst) == Some(Intrinsic::LifetimeEnd) {
                ended.insert(slot);
                // An end that only some paths reach cannot follow the call. Living on does no harm.
                if self.pieces.len() == 1 {
                    plan.after_call.push(inst);
                } else {
                    plan.dropped.push(inst);
                }
            } else if is_first_effect && self.pieces[0].contains(&inst) && !ended.contains(&slot) {
                plan.before_call.push(inst);
            } else {
                // A start wipes the contents, which the code before it may still want.
                unmarked.insert(slot);
            }
        }
        plan.unmarked.extend(unmarked.into_iter().filter(|&slot| !markers.of(slot).is_empty()));
        if !markers.slot_of.is_empty() {
            let is_cast = |inst: &&Inst| matches!(body.inst(**inst).op, Op::Cast(_) | Op::Gep(_));
            let uses = self.code.iter().filter(is_cast).flat_map(|&cast| &tables.uses[cast]);
            plan.recast = uses.filter_map(|at| Some((at.user, markers.slot(at.user)?))).collect();
        }
        Ok(plan)
    }

    /// Takes along each fixed `alloca` that only the region uses, and that carries nothing from one
    /// visit to the next. Takes time in proportion to the body.
    pub fn sink_allocas(&mut self, cx: &Context, body: &Body, tables: &RegionTables) {
        let is_visited_once = !self.is_entered_again(cx, body, &tables.cfg);
        let can_sink = |&slot: &Inst| {
            let Op::Alloca(allocation) = body.inst(slot).op else { return false };
            let is_fixed = body.block_of(slot) == body.entry()
                && body.operands(slot).iter().all(|count| count.as_const().is_some());
            let Some(accesses) = self.private_accesses(cx, body, tables, slot) else {
                return false;
            };
            let is_first = |inst: Inst| {
                self.pieces[0].contains(&inst)
                    && accesses
                        .iter()
                        .all(|access| *access >= inst || !self.pieces[0].contains(access))
            };
            let starts = |marker: &Inst| {
                body.intrinsic(cx, *marker) == Some(Intrinsic::LifetimeStart) && is_first(*marker)
            };
            let overwrites = |&access: &Inst| {
                let &[value, address] = body.operands(access) else { return false };
                let layout = || body.target.layout_of(cx, allocation.ty);
                matches!(body.inst(access).op, Op::Store(_))
                    && address == Value::Inst(slot)
                    && body.type_of(cx, value) == allocation.ty
                    && body.operands(slot).is_empty()
                    && layout().is_some_and(|layout| layout.store_size() == layout.size)
            };
            let first_access =
                accesses.iter().filter(|access| self.pieces[0].contains(access)).min();
            is_fixed
                && !self.holds(body, slot)
                && (is_visited_once
                    || tables.markers.of(slot).iter().any(starts)
                    || first_access.is_some_and(overwrites))
        };
        let slots = self.inputs.iter().filter_map(|input| input.as_inst());
        self.sunk = slots.filter(can_sink).collect();
        self.markers.unmarked.extend(&self.sunk);
        self.inputs = self.find_inputs(body);
    }

    fn is_entered_again(&self, cx: &Context, body: &Body, cfg: &Cfg) -> bool {
        let mut seen = Table::filled(body.block_count(), false);
        let mut pending = Vec::new();
        for exit in &self.exits {
            match exit.destination {
                Destination::Block(block) => pending.push(block),
                Destination::RestOf(block) => pending.extend(cfg.successors(block)),
                Destination::Return => {}
            }
        }
        while let Some(block) = pending.pop() {
            if !std::mem::replace(&mut seen[block], true) {
                pending.extend(cfg.successors(block));
            }
        }
        seen[self.entry(body)] || body.all_insts().any(|inst| returns_twice(cx, body, inst))
    }
}
