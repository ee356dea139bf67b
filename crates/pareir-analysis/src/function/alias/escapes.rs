//! Which pointers may be copied to where the function cannot follow them.

use pareir_ir::{
    AttrKind, AttrSet, AttrValue, Attribute, CAPTURE_COMPONENTS, CastOp, Context, Inst, Op, Table,
    Value,
};

use super::Aliases;
use crate::function::effects::{is_memory_routine, is_volatile_call};

/// The pointers that escape. One that escapes anywhere in the function counts as escaped
/// everywhere.
pub(super) struct Escapes {
    results: Table<Inst, bool>,
    params: Vec<bool>,
}

impl Escapes {
    pub(super) fn new(aliases: &Aliases) -> Self {
        let cx = aliases.cx;
        let body = aliases.body;
        let mut pending = Vec::new();
        for user in body.all_insts().filter(|&user| !passes_on(aliases, user)) {
            for (index, &operand) in body.operands(user).iter().enumerate() {
                if cx.address_space(body.type_of(cx, operand)).is_some()
                    && captures(aliases, user, index)
                {
                    pending.push(operand);
                }
            }
        }
        let mut escapes = Self {
            results: Table::filled(body.inst_count(), false),
            params: vec![false; body.params().len()],
        };
        while let Some(pointer) = pending.pop() {
            match pointer {
                Value::Param(index) => escapes.params[index as usize] = true,
                Value::Inst(inst) if !escapes.results[inst] => {
                    escapes.results[inst] = true;
                    if passes_on(aliases, inst) {
                        pending.extend(body.operands(inst));
                    }
                }
                _ => {}
            }
        }
        escapes
    }

    pub(super) fn contains(&self, pointer: Value) -> bool {
        match pointer {
            Value::Param(index) => self.params[index as usize],
            Value::Inst(inst) => self.results[inst],
            _ => true,
        }
    }
}

/// Whether the operands of `inst` escape exactly if its result does.
fn passes_on(aliases: &Aliases, inst: Inst) -> bool {
    let data = aliases.body.inst(inst);
    matches!(data.op, Op::Gep(_) | Op::Cast(CastOp::BitCast) | Op::Phi | Op::Select)
        && aliases.cx.address_space(data.ty).is_some()
}

fn captures(aliases: &Aliases, user: Inst, index: usize) -> bool {
    let cx = aliases.cx;
    let body = aliases.body;
    match body.inst(user).op {
        // A comparison reveals an address, but gives no right to use it.
        Op::Debug(_) | Op::ICmp(_) | Op::Ret => false,
        Op::Load(access) => access.volatile,
        Op::Store(access) => access.volatile || index == 0,
        Op::Call(_) if is_memory_routine(cx, body, user) => is_volatile_call(cx, body, user),
        Op::Call(_) | Op::Invoke(_) if (1..=body.arguments(cx, user).len()).contains(&index) => {
            let attributes = || aliases.attributes_of_argument(user, index - 1);
            !attributes().any(|set| keeps_no_copy(cx, set))
                || attributes().any(|set| set.has(cx, AttrKind::Returned))
        }
        _ => true,
    }
}

fn keeps_no_copy(cx: &Context, attributes: AttrSet) -> bool {
    let (_, address_only) = CAPTURE_COMPONENTS[0];
    cx[attributes].iter().any(|attribute| match *attribute {
        Attribute::Known(AttrKind::NoCapture | AttrKind::ByVal, _) => true,
        Attribute::Known(_, AttrValue::Captures { other, returned }) => {
            u64::from(other | returned.unwrap_or(0)) & !address_only == 0
        }
        _ => false,
    })
}
