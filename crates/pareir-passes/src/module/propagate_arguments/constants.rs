//! Finds the ports that always carry the same constant.
//!
//! ```text
//! main: call @f(7)     f(%a): call @f(%a); call @g(%a)     g(%b)
//! ```
//!
//! All ports start with nothing. `%a` gets 7, and passes that on to itself and to `%b`. A port
//! changes at most twice, so the work is linear.

use pareir_ir::{Const, ConstKind, Context, GlobalId, Module, Table, Value};
use rustc_hash::FxHashMap;

use super::flows::{Port, Ports, Program};
use crate::utils::closed_functions::IN_MEMORY;

/// The values that come through a port.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Carried {
    /// None, or only `poison`.
    #[default]
    Nothing,
    Constant(Const),
    Anything,
}

impl Carried {
    pub(super) fn constant(self) -> Option<Const> {
        match self {
            Self::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, only) | (only, Self::Nothing) => only,
            _ if self == other => self,
            _ => Self::Anything,
        }
    }
}

pub(super) fn find(program: &Program) -> Table<GlobalId, Ports<Carried>> {
    let mut pending = Vec::new();
    let mut onward: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for id in program.closed_functions() {
        for port in program.params(id).chain([Port::Result]) {
            let is_in_memory = matches!(port, Port::Param(index)
                if program.signature(id).params[index as usize].has_any(program.cx, IN_MEMORY));
            let mut direct = if is_in_memory { Carried::Anything } else { Carried::Nothing };
            program.for_each_input(id, port, |function, value| {
                if direct == Carried::Anything {
                    return;
                }
                match program.source(function, value) {
                    Some(source) => onward.entry(source).or_default().push((id, port)),
                    None => direct = direct.join(carried_by(program, function, value)),
                }
            });
            pending.push(((id, port), direct));
        }
    }

    let mut carried = program.port_table::<Carried>();
    while let Some(((id, port), arriving)) = pending.pop() {
        let joined = carried[id][port].join(arriving);
        if std::mem::replace(&mut carried[id][port], joined) != joined {
            let targets = onward.get(&(id, port)).into_iter().flatten();
            pending.extend(targets.map(|&target| (target, joined)));
        }
    }
    carried
}

fn carried_by(program: &Program, function: GlobalId, value: Value) -> Carried {
    let Program { cx, module, .. } = *program;
    let Some(constant) = value.as_const() else { return Carried::Anything };
    let constant = program.definition(function).bindings.in_module(cx, constant);
    match cx[constant].kind {
        ConstKind::Poison => Carried::Nothing,
        ConstKind::Undef => Carried::Anything,
        _ if program.has_signed_call && cx.address_space(cx[constant].ty).is_some() => {
            Carried::Anything
        }
        _ if can_move(cx, module, constant) => Carried::Constant(constant),
        _ => Carried::Anything,
    }
}

/// Whether `constant` means the same in any function and at any time. The address of a
/// thread-local variable does not: a coroutine can go on in another thread.
fn can_move(cx: &Context, module: &Module, constant: Const) -> bool {
    use ConstKind::{BlockAddress, DsoLocalEquivalent, Global, InlineAsm, NoCfi, PtrAuth, Slot};
    let mut can_move = !cx.may_trap(constant);
    cx.walk_constant(constant, &mut |part| {
        can_move &= match part.kind {
            Global(id) => module.globals[id].thread_local.is_none(),
            BlockAddress { .. } | DsoLocalEquivalent(_) | NoCfi(_) | PtrAuth(_) => false,
            InlineAsm(_) | Slot(_) => false,
            _ => true,
        };
    });
    can_move
}
