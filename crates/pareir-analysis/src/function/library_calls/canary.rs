//! Keeps a function from gaining a stack protector or an unsafe stack, which need `__stack_chk_fail`
//! and `__safestack_unsafe_stack_ptr`.
//!
//! With `sspstrong` or `safestack`, the back end guards a function that passes on or indexes the
//! address of a local variable. Shared code would do just that with such an address.

use pareir_ir::{AttrKind, Body, Context, Inst, Op, Table, TypeData, Value, uses_of_results};

/// The instructions that use the address of a local variable, unless the function is guarded
/// anyway or never. Under SafeStack, that can be all instructions.
pub(super) fn code_that_could_add_one(cx: &Context, body: &Body) -> Vec<Inst> {
    let attributes = body.signature(cx).function;
    if !attributes.has_any(cx, &[AttrKind::SspStrong, AttrKind::SafeStack]) {
        return Vec::new();
    }
    let mut addresses: Vec<Inst> = body.all_insts().filter(|&inst| is_alloca(body, inst)).collect();
    let is_guarded_anyway = || {
        !attributes.has(cx, AttrKind::SafeStack)
            && body.all_insts().any(|inst| needs_canary(cx, body, inst))
    };
    if addresses.is_empty() || is_guarded_anyway() {
        return Vec::new();
    }

    let uses = uses_of_results(body);
    let mut is_found = Table::filled(body.inst_count(), false);
    let mut found = Vec::new();
    while let Some(address) = addresses.pop() {
        for user in uses[address].iter().map(|address_use| address_use.user) {
            if std::mem::replace(&mut is_found[user], true) {
                continue;
            }
            found.push(user);
            if matches!(body.inst(user).op, Op::Gep(_) | Op::Cast(_) | Op::Phi | Op::Select) {
                addresses.push(user);
            }
        }
    }
    let is_safe_by_range = |&user: &Inst| has_varying_reach(cx, body, user);
    if attributes.has(cx, AttrKind::SafeStack) && found.iter().any(is_safe_by_range) {
        return body.all_insts().collect();
    }
    found
}

/// Whether it is decided at run time which bytes of a local `user` leads to. SafeStack leaves that
/// local alone if it can bound them, and any arithmetic or branch can be part of its proof.
fn has_varying_reach(cx: &Context, body: &Body, user: Inst) -> bool {
    let is_varying_number = |&operand: &Value| {
        operand.as_const().is_none() && matches!(cx[body.type_of(cx, operand)], TypeData::Int(_))
    };
    match body.inst(user).op {
        Op::Phi | Op::Select => true,
        Op::Gep(_) => body.operands(user).iter().any(is_varying_number),
        Op::Call(_) if body.intrinsic(cx, user).is_some() => {
            body.arguments(cx, user).iter().any(is_varying_number)
        }
        _ => false,
    }
}

fn is_alloca(body: &Body, inst: Inst) -> bool {
    matches!(body.inst(inst).op, Op::Alloca(_))
}

/// Whether `inst` is one of the commonest reasons for a canary. Sharing code removes none of them.
fn needs_canary(cx: &Context, body: &Body, inst: Inst) -> bool {
    let is_local = |argument: &Value| argument.as_inst().is_some_and(|slot| is_alloca(body, slot));
    match body.inst(inst).op {
        Op::Alloca(allocation) => matches!(cx[allocation.ty], TypeData::Array { .. }),
        Op::Call(_) | Op::Invoke(_) => {
            body.intrinsic(cx, inst).is_none() && body.arguments(cx, inst).iter().any(is_local)
        }
        _ => false,
    }
}
