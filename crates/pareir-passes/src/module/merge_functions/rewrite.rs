//! Carries out merges.

use std::sync::Arc;

use pareir_ir::{
    AttrKind, Bindings, BodyBuilder, CallData, ConstKind, Context, Definition, Global, GlobalId,
    GlobalKind, InstData, Label, Module, Op, Param, SignatureData, TailKind, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::patch::{address_of, apply_drafts};
use super::{Fate, Member, Merge, Redirect, callers, host};
use crate::Driver;

/// Gives the hosts.
pub(super) fn apply(
    cx: &Context,
    module: &mut Module,
    driver: &dyn Driver,
    merges: &[Merge],
) -> Vec<GlobalId> {
    let mut labels: FxHashSet<Label> = module.symbols().map(|(_, it)| it.label).collect();
    let hosts: Vec<_> =
        merges.iter().map(|it| (it, host::declare(cx, module, it, &mut labels))).collect();
    let drafts = driver.parallel_map(&hosts, |&(merge, id)| host::draft(cx, module, merge, id));
    apply_drafts(module, driver, drafts);

    let members =
        || hosts.iter().flat_map(|&(it, host)| it.members.iter().map(move |it| (it, host)));
    let mut erased = Vec::new();
    for (member, host) in members() {
        match member.fate {
            Fate::Erased => erased.push(member.id),
            Fate::Alias => make_alias(cx, module, member.id, host),
            Fate::Stub => make_stub(cx, module, member, host),
            Fate::Host | Fate::Kept => {}
        }
    }

    let moved = members().filter(|(it, _)| it.redirect != Redirect::Nothing);
    let moves: callers::Moves = moved.map(|it| (it.0.id, it)).collect();
    let is_erased = |id| moves.get(&id).is_some_and(|it| it.0.fate == Fate::Erased);
    let ids = module.definitions().map(|(id, _)| id);
    let ids: Vec<_> = ids.filter(|&id| !is_erased(id) && driver.may_change(module, id)).collect();
    let drafts = driver.parallel_map(&ids, |&id| callers::draft(cx, module, &moves, id));
    apply_drafts(module, driver, drafts.into_iter().flatten().collect());

    let replaced = members().filter(|(it, _)| it.redirect == Redirect::Everything);
    // A host stands for itself too, so that its old callers forget what it no longer promises.
    let kept = members().filter(|(it, _)| it.fate == Fate::Host);
    module.replace_symbols(cx, &replaced.chain(kept).map(|(it, host)| (it.id, host)).collect());
    module.erase_symbols(cx, &erased);
    forget_use_list_orders(module);
    hosts.into_iter().map(|(_, host)| host).collect()
}

fn make_alias(cx: &Context, module: &mut Module, id: GlobalId, host: GlobalId) {
    let kind = GlobalKind::Alias(address_of(cx, module, host));
    let global = &mut module.globals[id];
    (global.section, global.comdat, global.align) = (None, None, None);
    (global.kind, global.attachments) = (kind, Box::default());
}

/// A stub has no debug information: the first member's went to the host.
fn make_stub(cx: &Context, module: &mut Module, member: &Member, host: GlobalId) {
    let global = &mut module.globals[member.id];
    global.attachments =
        global.attachments.iter().filter(|it| &cx[it.0] != b"dbg").copied().collect();
    let function = global.function_mut().expect("it is a member");
    function.personality = None;
    let old = function.definition.take().expect("it is a member").body;

    let mut body = BodyBuilder::new(module.target, module.globals[member.id].facts(cx));
    let (mut bindings, mut slots) = (Bindings::default(), FxHashMap::default());
    let mut import = |constant| {
        Value::Const(cx.map_constant(constant, &mut |part| {
            let ConstKind::Global(id) = part.kind else { return None };
            let slot = *slots.entry(id).or_insert_with(|| {
                bindings.globals.push(Some(id));
                body.push_global(module.globals[id].facts(cx))
            });
            Some(cx.constant(part.ty, ConstKind::Slot(slot)))
        }))
    };
    let mut operands = vec![import(address_of(cx, module, host))];
    operands.extend((0..old.params().len() as u32).map(Value::Param));
    operands.extend(member.arguments.iter().map(|&argument| import(argument)));
    for param in old.params() {
        let name = param.name.map(|name| body.push_name(old.name(name)));
        body.push_param(Param { name, ..*param });
    }

    let callee = &cx[module.globals[host].function().expect("it is a host").signature];
    let function = callee.function.filtered(cx, |it| it.kind() == Some(AttrKind::StrictFp));
    let call = CallData::new(SignatureData { function, ..callee.clone() });
    let call = Op::Call(cx.intern(&CallData { tail: Some(TailKind::Tail), ..call }));
    let result = callee.function_type(cx).result;
    body.push_block(None);
    let returned = Value::Inst(body.push_inst(InstData::new(call, result), &operands));
    let returned = (result != Type::VOID).then_some(returned);
    body.push_inst(InstData::new(Op::Ret, Type::VOID), returned.as_slice());
    module.globals[member.id].function_mut().expect("it is a member").definition =
        Some(Definition { body: Arc::new(body.take()), bindings: Arc::new(bindings) });
}

/// Whole bodies went away, with their uses of anything.
fn forget_use_list_orders(module: &mut Module) {
    module.use_list_orders.clear();
    for definition in module.globals.values_mut().filter_map(Global::definition_mut) {
        if !definition.bindings.use_list_orders.is_empty() {
            Arc::make_mut(&mut definition.bindings).use_list_orders.clear();
        }
    }
}
