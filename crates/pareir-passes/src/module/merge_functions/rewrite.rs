//! Carries out merges.

use std::sync::Arc;

use pareir_ir::{
    AttrKind, Bindings, BodyBuilder, CallData, ConstKind, Context, Definition, GlobalId, InstData,
    Label, Module, ModuleEditor, Op, Param, SignatureData, TailKind, Type, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::patch::{address_of, apply_patches};
use super::{Fate, Member, Merge, Redirect, callers, debug, host};
use crate::Driver;

/// Carries out `merges`, and gives their hosts.
pub(super) fn apply(
    cx: &Context,
    module: &mut ModuleEditor,
    driver: &dyn Driver,
    merges: &[Merge],
) -> Vec<GlobalId> {
    debug::name_callees(cx, module, driver, merges);
    let descriptions = debug::describe(cx, module, driver, merges);
    let mut labels: FxHashSet<Label> = module.symbols().map(|(_, global)| global.label).collect();
    let declare = |merge| (merge, host::declare(cx, module, merge, &mut labels));
    let hosts = Vec::from_iter(merges.iter().map(declare));
    for (&(_, host), description) in hosts.iter().zip(descriptions) {
        description.inspect(|description| debug::adopt(cx, module, host, description));
    }
    let patches = driver.parallel_map(&hosts, |&(merge, id)| host::patch(cx, module, merge, id));
    apply_patches(module, driver, patches);

    let mut erased = Vec::new();
    let mut moves = callers::Moves::default();
    let mut replacements = FxHashMap::default();
    for &(merge, host) in &hosts {
        for member in &merge.members {
            match member.fate {
                Fate::Erased => erased.push(member.id),
                Fate::Alias => module.make_alias(member.id, host),
                Fate::Stub => make_stub(cx, module, member, host),
                Fate::Host | Fate::Kept => {}
            }
            if member.redirect != Redirect::Nothing {
                moves.insert(member.id, (member, host));
            }
            if member.redirect == Redirect::Everything {
                replacements.insert(member.id, host);
            }
        }
    }

    redirect_calls(cx, module, driver, &moves);
    module.replace_symbols(&replacements);
    module.erase_symbols(&erased);
    module.forget_use_list_orders();
    // The next round reads bodies, and callers must forget what a host no longer promises.
    module.refresh_facts();
    hosts.into_iter().map(|(_, host)| host).collect()
}

fn redirect_calls(
    cx: &Context,
    module: &mut ModuleEditor,
    driver: &dyn Driver,
    moves: &callers::Moves,
) {
    let is_erased = |id| moves.get(&id).is_some_and(|(member, _)| member.fate == Fate::Erased);
    let functions = module.definitions().map(|(id, _)| id);
    let functions = functions.filter(|&id| !is_erased(id) && driver.may_change(module, id));
    let functions = Vec::from_iter(functions);
    let patches = driver.parallel_map(&functions, |&id| callers::patch(cx, module, moves, id));
    apply_patches(module, driver, patches.into_iter().flatten().collect());
}

fn make_stub(cx: &Context, module: &mut ModuleEditor, member: &Member, host: GlobalId) {
    module.remove_personality(member.id);
    let stub = forwarding_body(cx, module, member, host);
    module.replace_definition(member.id, stub);
}

/// A body for `member` that passes its parameters and its extra arguments to `host`.
fn forwarding_body(cx: &Context, module: &Module, member: &Member, host: GlobalId) -> Definition {
    let global = &module.globals[member.id];
    let old = &global.definition().expect("a member has a body").body;
    let mut body = BodyBuilder::new(module.target, global.facts(cx));
    let mut bindings = Bindings::default();
    let mut slots = FxHashMap::default();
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
    let function =
        callee.function.filtered(cx, |attribute| attribute.kind() == Some(AttrKind::StrictFp));
    let call = CallData::new(SignatureData { function, ..callee.clone() });
    let call = Op::Call(cx.intern(&CallData { tail: Some(TailKind::Tail), ..call }));
    let result = callee.function_type(cx).result;
    body.push_block(None);
    let location = debug::describe_stub(cx, module, global, &mut body, &mut bindings);
    let call = InstData::new(call, result).with_location(location);
    let returned = Value::Inst(body.push_inst(call, &operands));
    let returned = (result != Type::VOID).then_some(returned);
    body.push_inst(InstData::new(Op::Ret, Type::VOID), returned.as_slice());
    Definition { body: Arc::new(body.take()), bindings: Arc::new(bindings) }
}
