//! How one copy calls the new function.

use std::ops::RangeInclusive;

use pareir_analysis::{Destination, MarkerPlan};
use pareir_ir::{
    AttrKind, Call, CallData, Context, Inst, MdSlot, Op, SignatureData, TailKind, Value,
};

use super::{Callee, RegionCopy, SharedRegion};

/// A value that the caller needs once the call has returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Supply {
    Result(usize),
    /// A value of the old body.
    Value(Value),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct ExitPlan {
    pub(super) destination: Destination,
    /// What each phi of the destination receives. `None` stands for the returned value.
    pub(super) values: Vec<(Option<Inst>, Supply)>,
}

/// How to replace one region with a call, in its body's own ids and slots.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CallPlan {
    pub(super) pieces: Vec<RangeInclusive<Inst>>,
    /// The code, and the allocations that go with it.
    pub(super) moved: Vec<Inst>,
    /// Leading phis that go on joining their edges from outside, for the call.
    pub(super) kept_phis: Vec<Inst>,
    pub(super) callee: Callee,
    pub(super) call: Call,
    pub(super) arguments: Vec<Value>,
    /// The values needed outside, each with the index of its result.
    /// A region that is never left has no results.
    pub(super) outputs: Vec<(Inst, Option<usize>)>,
    pub(super) result_count: usize,
    pub(super) exits: Vec<ExitPlan>,
    pub(super) markers: MarkerPlan,
    pub(super) location: Option<MdSlot>,
    /// Whether every instruction runs exactly once.
    pub(super) is_straight: bool,
}

impl CallPlan {
    pub fn with_location(self, location: Option<MdSlot>) -> Self {
        Self { location: location.or(self.location), ..self }
    }
}

impl SharedRegion {
    pub fn call(
        &self,
        cx: &Context,
        copies: &[RegionCopy],
        copy: usize,
        callee: &Callee,
    ) -> CallPlan {
        let own = &copies[copy];
        let body = copies[copy].body();
        let interface = copies[copy].interface;
        let declared = &cx[callee.signature];
        let function = declared
            .function
            .filtered(cx, |attribute| attribute.kind() == Some(AttrKind::StrictFp));
        let mut call = CallData::new(SignatureData { function, ..declared.clone() });
        call.tail = interface.allows_tail_call.then_some(TailKind::Tail);

        let exits = interface.exits.iter().enumerate().map(|(exit, data)| {
            let values = data.values.iter().enumerate().map(|(nth, value)| {
                let merged = || Supply::Result(self.results.merged[&(copy, exit, nth)]);
                (value.phi, value.uniform().map_or_else(merged, Supply::Value))
            });
            ExitPlan { destination: data.destination, values: values.collect() }
        });
        let result_of = |inst| self.results.of_output(own.position_of(Value::Inst(inst))?);
        let phis = interface.code.iter().copied().take_while(|&inst| body.inst(inst).op == Op::Phi);
        let is_kept = |&phi: &Inst| interface.initial_value(body, phi) == Some(Value::Inst(phi));
        let end = *interface.pieces[0].end();
        let mut successors = body.successors(end).filter(|_| body.inst(end).op.is_terminator());
        CallPlan {
            pieces: interface.pieces.clone(),
            moved: interface.code.iter().chain(&interface.sunk).copied().collect(),
            kept_phis: phis.filter(is_kept).collect(),
            callee: *callee,
            call: cx.intern(&call),
            arguments: self.arguments(copy).to_vec(),
            outputs: interface.outputs.iter().map(|&inst| (inst, result_of(inst))).collect(),
            result_count: self.result_count(),
            exits: exits.collect(),
            markers: interface.markers.clone(),
            location: interface.location,
            is_straight: interface.pieces.len() == 1
                && successors.all(|block| interface.piece_entered(body, block).is_none()),
        }
    }
}
