//! Every call in the module, seen from both of its ends.

use std::sync::Arc;

use pareir_analysis::{Analyses, Usage, code, direct_callee};
use pareir_ir::{
    AttrKind, Body, Context, GlobalId, GlobalSlot, Id, Inst, Module, Op, SignatureData, Table,
    TailKind, Value,
};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::FxHashMap;

use crate::{Driver, Summary};

/// Attributes that already say how a pointer is passed.
const FIXED_PASSING: &[AttrKind] =
    &[AttrKind::ByVal, AttrKind::ByRef, AttrKind::SRet, AttrKind::InReg, AttrKind::Returned];

/// How far from a call a `ret` is looked for.
const MOST_EMPTY_BLOCKS: usize = 8;

pub(super) struct Calls {
    /// What each defined function calls.
    made: Table<GlobalId, Vec<Site>>,
    /// The direct calls of each function.
    received: Table<GlobalId, Vec<Site>>,
}

#[derive(Clone, Copy)]
pub(super) struct Site {
    pub(super) caller: GlobalId,
    /// `None` unless the call is direct.
    pub(super) callee: Option<GlobalId>,
    pub(super) call: Call,
}

#[derive(Clone, Copy)]
pub(super) struct Call {
    callee: Option<GlobalSlot>,
    pub(super) is_invoke: bool,
    /// The back end may make a jump of it.
    pub(super) is_tail: bool,
    /// The callee does not return, so nothing is saved around the call.
    pub(super) is_last: bool,
    pub(super) first_pointer: Option<Pointer>,
}

/// The argument that a call passes for the callee's [`first_pointer`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pointer {
    /// The caller's own first pointer.
    PassedOn,
    /// The first pointer of several of the caller's calls, and of more than any other value.
    Favourite,
    Other,
}

/// The index of the first parameter that can be passed in a kept register.
pub(super) fn first_pointer(cx: &Context, signature: &SignatureData) -> Option<usize> {
    let types = &signature.function_type(cx).params;
    let index = types.iter().position(|&ty| cx.address_space(ty) == Some(0))?;
    let is_fixed = signature.params.get(index).is_some_and(|set| set.has_any(cx, FIXED_PASSING));
    (!is_fixed).then_some(index)
}

impl Calls {
    pub(super) fn survey(module: &Module, driver: &dyn Driver) -> Self {
        let functions = Vec::from_iter(module.definitions().map(|(id, _)| id));
        let summaries: Vec<Arc<CallList>> = driver.summaries(module, &functions);
        let mut made = Table::filled(module.globals.len(), Vec::new());
        let mut received = made.clone();
        for ((caller, definition), summary) in module.definitions().zip(summaries) {
            for &call in &summary.0 {
                let callee = call.callee.and_then(|slot| definition.bindings.global(slot));
                let site = Site { caller, callee, call };
                made[caller].push(site);
                if let Some(callee) = callee {
                    received[callee].push(site);
                }
            }
        }
        Self { made, received }
    }

    pub(super) fn made_by(&self, function: GlobalId) -> &[Site] {
        &self.made[function]
    }

    pub(super) fn sites_of(&self, function: GlobalId) -> &[Site] {
        &self.received[function]
    }

    /// Says for each function whether tail calls can lead from it back to it. Another convention
    /// can turn a jump into a call, and such a loop would then overflow the stack.
    pub(super) fn tail_cycles(
        &self,
        module: &Module,
        usage: &Table<GlobalId, Usage>,
    ) -> Table<GlobalId, bool> {
        let vertex = |id: GlobalId| id.index() as u32;
        let outside = module.globals.len() as u32;
        let mut edges = vec![(outside, outside)];
        for (id, global) in module.symbols() {
            if !global.linkage.is_local() || usage[id].is_address_taken {
                edges.push((outside, vertex(id)));
            }
            if global.definition().is_none() || !global.linkage.is_local() {
                edges.push((vertex(id), outside));
            }
            let tail_calls = self.made[id].iter().filter(|site| site.call.is_tail);
            edges.extend(tail_calls.map(|site| (vertex(id), site.callee.map_or(outside, vertex))));
        }

        let mut is_on_cycle = Table::filled(module.globals.len(), false);
        let loops = edges.iter().filter(|(from, to)| from == to).map(|&(from, _)| from as usize);
        let components = kosaraju_scc(&DiGraph::<(), ()>::from_edges(&edges));
        let cycles = components.iter().filter(|component| component.len() > 1).flatten();
        for index in cycles.map(|node| node.index()).chain(loops) {
            if index < module.globals.len() {
                is_on_cycle[GlobalId::from_index(index)] = true;
            }
        }
        is_on_cycle
    }
}

struct CallList(Vec<Call>);

impl Summary for CallList {
    fn of(cx: &Context, body: &Body, _: &dyn Analyses) -> Self {
        let calls = Vec::from_iter(code(cx, body).filter(|&inst| is_real_call(cx, body, inst)));
        let argument = |inst: Inst| {
            let call = &cx[body.inst(inst).op.call()?];
            direct_callee(cx, body, inst)?;
            Some(body.operands(inst)[1 + first_pointer(cx, &call.signature)?])
        };
        let own = first_pointer(cx, body.signature(cx)).map(|index| Value::Param(index as u32));
        let favourite = most_frequent(calls.iter().filter_map(|&inst| argument(inst)));
        let classify = |value: Value| match favourite {
            _ if Some(value) == own => Pointer::PassedOn,
            Some((favourite, 2..)) if favourite == value => Pointer::Favourite,
            _ => Pointer::Other,
        };

        let describe = |inst: Inst| Call {
            callee: direct_callee(cx, body, inst),
            is_invoke: !matches!(body.inst(inst).op, Op::Call(_)),
            is_tail: may_become_jump(cx, body, inst),
            is_last: body.inst(body.terminator(body.block_of(inst))).op == Op::Unreachable,
            first_pointer: argument(inst).map(classify),
        };
        Self(calls.iter().map(|&inst| describe(inst)).collect())
    }
}

/// Of the intrinsics, only those for memory commonly become calls.
fn is_real_call(cx: &Context, body: &Body, inst: Inst) -> bool {
    let is_for_memory = || {
        let name = body.callee(cx, inst).and_then(|callee| callee.name);
        name.is_some_and(|name| cx[name].starts_with(b"llvm.mem"))
    };
    body.inst(inst).op.call().is_some() && (body.intrinsic(cx, inst).is_none() || is_for_memory())
}

/// Errs towards yes. The back end copies a `ret` into the blocks before it to find tail calls, and
/// looks past casts and markers.
fn may_become_jump(cx: &Context, body: &Body, inst: Inst) -> bool {
    let Op::Call(call) = body.inst(inst).op else { return false };
    if !matches!(cx[call].tail, Some(TailKind::Tail | TailKind::MustTail)) {
        return false;
    }
    let mut block = body.block_of(inst);
    let mut after = Some(inst);
    // The bound ends the walk in a loop of empty blocks.
    for _ in 0..MOST_EMPTY_BLOCKS {
        let terminator = body.terminator(block);
        let mut between =
            body.insts(block).filter(|&other| Some(other) > after && other < terminator);
        if between.any(|other| stands_in_the_way(cx, body, other)) {
            return false;
        }
        match (body.inst(terminator).op, body.operands(terminator)) {
            (Op::Ret, _) => return true,
            (_, &[Value::Block(next)]) => (block, after) = (next, None),
            _ => return false,
        }
    }
    true
}

fn stands_in_the_way(cx: &Context, body: &Body, inst: Inst) -> bool {
    is_real_call(cx, body, inst) || matches!(body.inst(inst).op, Op::Store(..))
}

/// Of equally frequent values, the first. Constants cost nothing to keep, so they do not count.
fn most_frequent(values: impl Iterator<Item = Value>) -> Option<(Value, u32)> {
    let mut counts = FxHashMap::<Value, u32>::default();
    let mut best = None;
    for value in values.filter(|value| value.as_const().is_none()) {
        let count = counts.entry(value).or_default();
        *count += 1;
        if best.is_none_or(|(_, most)| *count > most) {
            best = Some((value, *count));
        }
    }
    best
}
