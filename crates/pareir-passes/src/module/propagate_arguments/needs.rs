//! Finds the ports whose values something needs.
//!
//! A needed parameter makes its argument needed at each call, and a call whose result is needed
//! makes all that the callee returns needed. The chain ends at a port that a constant replaces.

use pareir_ir::{AttrKind, GlobalId, Inst, Table, Value};
use rustc_hash::FxHashSet;

use super::constants::Carried;
use super::flows::{CallSite, Port, Ports, Program, tolerates_poison};

pub(super) fn find(
    program: &Program,
    constants: &Table<GlobalId, Ports<Carried>>,
) -> Table<GlobalId, Ports<bool>> {
    let mut needs = program.port_table::<bool>();
    let mut seen: FxHashSet<(GlobalId, Inst)> = FxHashSet::default();
    let mut pending = Vec::new();
    for (root, _) in program.module.definitions() {
        add_roots(program, root, &mut pending);
        while let Some((function, value)) = pending.pop() {
            if let Some((owner, port)) = program.source(function, value) {
                let was_needed = std::mem::replace(&mut needs[owner][port], true);
                if !was_needed && constants[owner][port].constant().is_none() {
                    program.for_each_input(owner, port, |user, input| pending.push((user, input)));
                }
            } else if let Value::Inst(inst) = value
                && let body = &program.definition(function).body
                && tolerates_poison(body.inst(inst).op)
                && !program.flows(function).needed_results[inst]
                && seen.insert((function, inst))
            {
                pending.extend(body.operands(inst).iter().map(|&operand| (function, operand)));
            }
        }
    }
    needs
}

/// Adds the values of `function` that are needed whatever happens to closed functions.
fn add_roots(program: &Program, function: GlobalId, roots: &mut Vec<(GlobalId, Value)>) {
    let flows = program.flows(function);
    let mut add = |value: Value| roots.push((function, value));
    if program.is_closed(function) {
        let params = program.signature(function).params.iter().zip(&flows.needed_params);
        for (index, (attributes, &is_needed)) in (0..).zip(params) {
            if is_needed || attributes.has(program.cx, AttrKind::SRet) {
                add(Value::Param(index));
            }
        }
    } else {
        flows.returned.iter().copied().for_each(&mut add);
    }
    for &(inst, _) in &flows.calls {
        match program.source(function, Value::Inst(inst)) {
            Some((_, Port::Result)) if flows.needed_results[inst] => add(Value::Inst(inst)),
            Some(_) => {}
            None => {
                let arguments = program.arguments(CallSite { caller: function, inst });
                arguments.iter().copied().for_each(&mut add);
            }
        }
    }
}
