//! What one body does, apart from what the bodies of its callees do.

use pareir_analysis::{
    Analyses, Effects, Touch, is_memory_routine, is_understood, is_volatile_call,
};
use pareir_ir::{
    AttrKind, AttrSet, AttrValue, Attribute, Block, Body, CAPTURE_COMPONENTS, CallData, Cfg,
    Context, FactsData, GlobalSlot, Inst, Intrinsic, Op, Table, TailKind,
};
use smallvec::smallvec;

use super::conduct::{Call, Conduct, Handling, Hazards, PointerArgument};
use super::origins::{Pointers, TRACKED_PARAMS};

/// Each hazard with the attribute that rules it out.
pub(super) const PROMISES: [(Hazards, AttrKind); 5] = [
    (Hazards::FREES, AttrKind::NoFree),
    (Hazards::RECURSES, AttrKind::NoRecurse),
    (Hazards::SYNCHRONIZES, AttrKind::NoSync),
    (Hazards::UNWINDS, AttrKind::NoUnwind),
    (Hazards::NEVER_ENDS, AttrKind::WillReturn),
];

/// An ordered access can let another thread free memory.
const ATOMIC: Hazards = Hazards::SYNCHRONIZES.union(Hazards::FREES);
/// A volatile access can also trap.
const VOLATILE: Hazards = ATOMIC.union(Hazards::NEVER_ENDS);

pub(super) struct Survey {
    /// The conduct without `calls`.
    pub(super) own: Conduct,
    /// The direct calls of functions that the module defines.
    pub(super) calls: Vec<(GlobalSlot, Call)>,
}

impl crate::Summary for Survey {
    fn of(cx: &Context, body: &Body, analyses: &dyn Analyses) -> Self {
        let order = analyses.cfg().reverse_postorder();
        let ends_in_return = |&block: &Block| body.inst(body.terminator(block)).op == Op::Ret;
        let dominators = analyses.dominators();
        let returns = order.iter().copied().filter(ends_in_return);
        let before_returns = returns.reduce(|a, b| dominators.nearest_common_dominator(a, b));

        let mut own = Conduct {
            hazards: Hazards::empty(),
            effects: Effects::default(),
            never_returns: before_returns.is_none(),
            params: smallvec![Handling::empty(); body.params().len().min(TRACKED_PARAMS)],
        };
        own.hazards.set(Hazards::NEVER_ENDS, has_cycle(analyses.cfg(), &order));
        own.hazards.set(Hazards::UNWINDS, resumes_unprompted(body, analyses.cfg()));
        let pointers = Pointers::new(cx, body);
        let mut surveyor = Surveyor { cx, body, pointers, survey: Self { own, calls: Vec::new() } };
        for inst in body.all_insts() {
            match body.inst(inst).op {
                Op::Debug(_) => {}
                op @ (Op::Call(call) | Op::Invoke(call)) => {
                    let dominates = |last| dominators.dominates(body.block_of(inst), last);
                    let precedes_return =
                        !op.is_terminator() && before_returns.is_some_and(dominates);
                    surveyor.visit_call(inst, &cx[call], precedes_return);
                }
                op => surveyor.visit(inst, op),
            }
        }
        surveyor.survey
    }
}

/// `order` is the reverse postorder.
fn has_cycle(cfg: &Cfg, order: &[Block]) -> bool {
    let mut is_earlier = Table::filled(cfg.block_count(), false);
    order.iter().any(|&block| {
        is_earlier[block] = true;
        cfg.successors(block).iter().any(|&successor| is_earlier[successor])
    })
}

/// Whether a `resume` can be reached although no callee has unwound. An `invoke` counts as a call,
/// so any other `resume` adds nothing.
fn resumes_unprompted(body: &Body, cfg: &Cfg) -> bool {
    let mut is_seen = Table::filled(body.block_count(), false);
    let mut pending = vec![body.entry()];
    while let Some(block) = pending.pop() {
        if std::mem::replace(&mut is_seen[block], true) || body.pad(block).is_some() {
            continue;
        }
        if body.inst(body.terminator(block)).op == Op::Resume {
            return true;
        }
        pending.extend(cfg.successors(block));
    }
    false
}

struct Surveyor<'a> {
    cx: &'a Context,
    body: &'a Body,
    pointers: Pointers<'a>,
    survey: Survey,
}

impl Surveyor<'_> {
    fn visit(&mut self, inst: Inst, op: Op) {
        let operands = self.body.operands(inst);
        let origins = |index: usize| self.pointers.origins(operands[index]);
        let own = &mut self.survey.own;
        match op {
            Op::Load(access) if access.is_unordered() => own.add_access(origins(0), Touch::READ),
            Op::Store(access) if access.is_unordered() => {
                own.add_handling(origins(0), Handling::all());
                own.add_access(origins(1), Touch::WRITE);
            }
            Op::Load(access)
            | Op::Store(access)
            | Op::Fence(access)
            | Op::CmpXchg { access, .. }
            | Op::AtomicRmw(_, access) => {
                self.assume_the_worst(inst, if access.volatile { VOLATILE } else { ATOMIC });
            }
            Op::VaArg => self.assume_the_worst(inst, Hazards::empty()),
            // Under Windows' structured handling, any instruction can unwind into a funclet.
            Op::CallBr(_) | Op::CatchSwitch { .. } | Op::CatchPad | Op::CleanupPad => {
                self.assume_the_worst(inst, Hazards::all());
            }
            Op::ICmp(_) => self.handle_operands(inst, Handling::COMPARE),
            Op::Ret => self.handle_operands(inst, Handling::COMPARE | Handling::LEAK),
            // The other operands of an instruction that passes a pointer on are not pointers.
            _ if !self.pointers.sources(inst).is_empty() => {}
            _ => self.handle_operands(inst, Handling::all()),
        }
    }

    fn visit_call(&mut self, inst: Inst, data: &CallData, precedes_return: bool) {
        let Self { cx, body, .. } = *self;
        let facts = body.callee(cx, inst);
        let callee = facts.and_then(FactsData::signature).map(|signature| &cx[signature]);
        let intrinsic = body.intrinsic(cx, inst);
        if intrinsic == Some(Intrinsic::Assume) {
            // Its bundles do nothing, and it has an effect only so that it stays.
            self.survey.own.effects.inaccessible |= Touch::all();
            return self.handle_operands(inst, Handling::COMPARE);
        }
        // Such a call also passes on the caller's variadic arguments, which are not its operands.
        let is_forwarding =
            data.tail == Some(TailKind::MustTail) && data.signature.function_type(cx).variadic;
        if is_forwarding || !is_understood(cx, data, callee) {
            return self.assume_the_worst(inst, Hazards::all());
        }
        if is_volatile_call(cx, body, inst) {
            return self.assume_the_worst(inst, VOLATILE);
        }

        let views = || callee.into_iter().chain([&data.signature]);
        let says = |kind| views().any(|view| view.function.has(cx, kind));
        let broken = PROMISES.into_iter().filter(|&(_, promise)| !says(promise));
        let mut hazards: Hazards = broken.map(|(hazard, _)| hazard).collect();
        // A `norecurse` callee may still call its caller. And `nocallback` on anything but an
        // intrinsic speaks of one source file, where the module may be made of many.
        hazards.set(Hazards::RECURSES, intrinsic.is_none() || !says(AttrKind::NoCallback));
        if is_memory_routine(cx, body, inst)
            || matches!(intrinsic, Some(Intrinsic::LifetimeStart | Intrinsic::LifetimeEnd))
        {
            hazards = Hazards::empty();
        }

        let own = &mut self.survey.own;
        own.never_returns |= precedes_return && says(AttrKind::NoReturn);
        own.add_handling(self.pointers.origins(body.operands(inst)[0]), Handling::all());
        let effects = Effects::of(cx, body, inst);
        let mut call = Call { hazards, effects, pointers: Vec::new(), precedes_return };
        for (index, &argument) in body.arguments(cx, inst).iter().enumerate() {
            if cx.address_space(cx.scalar_type(body.type_of(cx, argument))).is_none() {
                continue;
            }
            let origins = self.pointers.origins(argument);
            let stated = || views().filter_map(|view| view.params.get(index).copied());
            if stated().any(|attributes| attributes.has(cx, AttrKind::ByVal)) {
                own.add_access(origins, Touch::READ);
                continue;
            }
            let limits = stated().map(|attributes| allowed_handling(cx, attributes));
            let mut handling = limits.fold(Handling::all(), Handling::intersection);
            if stated().any(|attributes| attributes.has(cx, AttrKind::Returned)) {
                handling |= Handling::LEAK;
            }
            call.pointers.push(PointerArgument { index, origins, handling });
        }
        match body.symbol(cx, body.operands(inst)[0]) {
            Some(slot) if facts.is_some_and(|facts| facts.is_definition) => {
                self.survey.calls.push((slot, call));
            }
            _ => own.add_call(&call, None),
        }
    }

    /// Notes that `inst` may touch any memory, and do anything with its operands.
    fn assume_the_worst(&mut self, inst: Inst, hazards: Hazards) {
        self.survey.own.hazards |= hazards;
        self.survey.own.effects = Effects::ANY;
        self.handle_operands(inst, Handling::all());
    }

    fn handle_operands(&mut self, inst: Inst, handling: Handling) {
        for &operand in self.body.operands(inst) {
            self.survey.own.add_handling(self.pointers.origins(operand), handling);
        }
    }
}

/// What a function may do with a parameter that has these `attributes`.
pub(super) fn allowed_handling(cx: &Context, attributes: AttrSet) -> Handling {
    let (_, address) = CAPTURE_COMPONENTS[0];
    let captured = cx[attributes].iter().find_map(|attribute| match *attribute {
        Attribute::Known(AttrKind::NoCapture, _) => Some(0),
        Attribute::Known(_, AttrValue::Captures { other, returned }) => {
            Some(u64::from(other | returned.unwrap_or(0)))
        }
        _ => None,
    });
    let captured = captured.unwrap_or(u64::MAX);
    let mut handling = Handling::of(Touch::allowed_by(cx, attributes));
    handling.set(Handling::COMPARE, captured != 0);
    handling.set(Handling::LEAK, captured & !address != 0);
    handling
}
