//! Where values cross from one function into another.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use pareir_analysis::{Analyses, code, direct_callee};
use pareir_ir::{
    BinaryOp, Body, Context, Definition, GlobalId, GlobalSlot, Inst, Lists, Module, Op,
    SignatureData, Table, Value,
};

use crate::{Driver, Summary};

/// A way into or out of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Port {
    Param(u32),
    Result,
}

/// One item for each port of a function.
#[derive(Clone, Debug, Default)]
pub(super) struct Ports<Item> {
    pub(super) params: Vec<Item>,
    pub(super) result: Item,
}

impl<Item> Index<Port> for Ports<Item> {
    type Output = Item;

    fn index(&self, port: Port) -> &Item {
        match port {
            Port::Param(index) => &self.params[index as usize],
            Port::Result => &self.result,
        }
    }
}

impl<Item> IndexMut<Port> for Ports<Item> {
    fn index_mut(&mut self, port: Port) -> &mut Item {
        match port {
            Port::Param(index) => &mut self.params[index as usize],
            Port::Result => &mut self.result,
        }
    }
}

pub(super) struct Flows {
    /// The direct calls of anything but intrinsics. A body cannot tell which callees are local: it
    /// knows one that a pass has just added as a declaration.
    pub(super) calls: Vec<(Inst, GlobalSlot)>,
    pub(super) returned: Vec<Value>,
    /// What is needed even if the arguments of `calls` and the function's own result are not.
    pub(super) needed_params: Vec<bool>,
    pub(super) needed_results: Table<Inst, bool>,
    has_signed_call: bool,
}

impl Summary for Flows {
    fn of(cx: &Context, body: &Body, _: &dyn Analyses) -> Self {
        let mut flows = Self {
            calls: Vec::new(),
            returned: Vec::new(),
            needed_params: vec![false; body.params().len()],
            needed_results: Table::filled(body.inst_count(), false),
            has_signed_call: false,
        };
        let is_ordinary = |&slot: &GlobalSlot| cx[body.global_slots()[slot]].intrinsic().is_none();
        let mut pending: Vec<Value> = Vec::new();
        for inst in code(cx, body) {
            let op = body.inst(inst).op;
            let mut bundles = op.call().into_iter().flat_map(|call| &cx[call].bundles);
            flows.has_signed_call |= bundles.any(|bundle| &cx[bundle.tag] == b"ptrauth");
            if let Some(callee) = direct_callee(cx, body, inst).filter(is_ordinary) {
                flows.calls.push((inst, callee));
            } else if op == Op::Ret {
                flows.returned.extend(body.operands(inst));
            } else if !tolerates_poison(op) {
                pending.extend(body.operands(inst));
            }
        }
        while let Some(value) = pending.pop() {
            match value {
                Value::Param(index) => flows.needed_params[index as usize] = true,
                Value::Inst(inst) if !flows.needed_results[inst] => {
                    flows.needed_results[inst] = true;
                    if tolerates_poison(body.inst(inst).op) {
                        pending.extend(body.operands(inst));
                    }
                }
                _ => {}
            }
        }
        flows
    }
}

/// Whether `op` only yields a value, whatever its operands are. They are needed if that value is.
pub(super) fn tolerates_poison(op: Op) -> bool {
    use BinaryOp::{SDiv, SRem, UDiv, URem};
    match op {
        Op::Binary(op) => !matches!(op, SDiv | SRem | UDiv | URem),
        Op::Gep(_) | Op::Cast(_) | Op::ICmp(_) | Op::FCmp(_) | Op::FNeg => true,
        Op::Phi | Op::Select | Op::Freeze | Op::ExtractValue(_) | Op::InsertValue(_) => true,
        _ => false,
    }
}

#[derive(Clone, Copy)]
pub(super) struct CallSite {
    pub(super) caller: GlobalId,
    pub(super) inst: Inst,
}

/// The flows of all functions, and which of the functions are closed.
pub(super) struct Program<'a> {
    pub(super) cx: &'a Context,
    pub(super) module: &'a Module,
    flows: Table<GlobalId, Option<Arc<Flows>>>,
    is_closed: Table<GlobalId, bool>,
    pub(super) call_sites: Lists<GlobalId, CallSite>,
    /// Whether any call has a `ptrauth` bundle. Such a call must not become direct.
    pub(super) has_signed_call: bool,
}

impl<'a> Program<'a> {
    pub(super) fn new(
        cx: &'a Context,
        module: &'a Module,
        driver: &dyn Driver,
        closed: &[GlobalId],
    ) -> Self {
        let symbols = module.globals.len();
        let functions = Vec::from_iter(module.definitions().map(|(id, _)| id));
        let summaries = driver.summaries::<Flows>(module, &functions);
        let has_signed_call = summaries.iter().any(|summary| summary.has_signed_call);
        let mut flows = Table::filled(symbols, None);
        let mut sites = Vec::new();
        for ((caller, definition), summary) in module.definitions().zip(summaries) {
            for &(inst, slot) in &summary.calls {
                let callee = definition.bindings.global(slot).expect("only intrinsics are unbound");
                sites.push((callee, CallSite { caller, inst }));
            }
            flows[caller] = Some(summary);
        }
        let mut is_closed = Table::filled(symbols, false);
        closed.iter().for_each(|&id| is_closed[id] = true);
        let call_sites = Lists::group(symbols, &sites);
        Self { cx, module, flows, is_closed, call_sites, has_signed_call }
    }

    pub(super) fn open(&mut self, function: GlobalId) {
        self.is_closed[function] = false;
    }

    pub(super) fn is_closed(&self, function: GlobalId) -> bool {
        self.is_closed[function]
    }

    pub(super) fn closed_functions(&self) -> impl Iterator<Item = GlobalId> {
        self.is_closed.iter().filter_map(|(id, &is_closed)| is_closed.then_some(id))
    }

    pub(super) fn flows(&self, function: GlobalId) -> &Flows {
        self.flows[function].as_ref().expect("the function has a body")
    }

    pub(super) fn definition(&self, function: GlobalId) -> &'a Definition {
        self.module.globals[function].definition().expect("the function has a body")
    }

    pub(super) fn signature(&self, function: GlobalId) -> &'a SignatureData {
        self.definition(function).body.signature(self.cx)
    }

    pub(super) fn params(&self, function: GlobalId) -> impl Iterator<Item = Port> + use<> {
        (0..self.signature(function).params.len() as u32).map(Port::Param)
    }

    pub(super) fn arguments(&self, site: CallSite) -> &'a [Value] {
        self.definition(site.caller).body.arguments(self.cx, site.inst)
    }

    /// The port of a closed function through which `value` came into `function`.
    pub(super) fn source(&self, function: GlobalId, value: Value) -> Option<(GlobalId, Port)> {
        let Definition { body, bindings } = self.definition(function);
        let (owner, port) = match value {
            Value::Param(index) => (function, Port::Param(index)),
            Value::Inst(inst) => {
                (bindings.global(direct_callee(self.cx, body, inst)?)?, Port::Result)
            }
            _ => return None,
        };
        self.is_closed(owner).then_some((owner, port))
    }

    /// Calls `visit` with each value that goes into a port, and the function that has the value.
    pub(super) fn for_each_input(
        &self,
        function: GlobalId,
        port: Port,
        mut visit: impl FnMut(GlobalId, Value),
    ) {
        match port {
            Port::Param(index) => {
                for &site in &self.call_sites[function] {
                    visit(site.caller, self.arguments(site)[index as usize]);
                }
            }
            Port::Result => {
                self.flows(function).returned.iter().for_each(|&value| visit(function, value));
            }
        }
    }

    /// A table with a default item for each port of each closed function.
    pub(super) fn port_table<Item: Clone + Default>(&self) -> Table<GlobalId, Ports<Item>> {
        let mut table = Table::filled(self.module.globals.len(), Ports::default());
        for id in self.closed_functions() {
            table[id].params = vec![Item::default(); self.signature(id).params.len()];
        }
        table
    }
}
