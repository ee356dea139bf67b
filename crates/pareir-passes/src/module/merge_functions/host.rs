//! The function that does the work of all members of a merge.

use pareir_analysis::code;
use pareir_ir::{
    AttrKind, Context, Global, GlobalId, Id, Label, Linkage, Module, UnnamedAddr, Value, Visibility,
};
use rustc_hash::FxHashSet;

use super::patch::Draft;
use super::promises::{extended, weaken, weaken_instruction};
use super::{Fate, Merge};

/// Makes the host's symbol what it must be. Its body is still the first member's.
pub(super) fn declare(
    cx: &Context,
    module: &mut Module,
    merge: &Merge,
    labels: &mut FxHashSet<Label>,
) -> GlobalId {
    let leader = &merge.members[0];
    let globals = || merge.members.iter().map(|it| (it.fate, &module.globals[it.id]));
    let mut signatures = globals().filter_map(|it| Some(&cx[it.1.function()?.signature]));
    let mut signature = signatures.next().expect("a merge has members").clone();
    signatures.for_each(|other| weaken(cx, &mut signature, other));
    // One member may be active while another is called.
    signature.function =
        signature.function.filtered(cx, |it| it.kind() != Some(AttrKind::NoRecurse));
    let signature = extended(cx, &signature, &leader.arguments);
    let align = globals().filter_map(|it| it.1.align).max();
    let functions = globals().filter_map(|(_, global)| global.function());
    let preferred_align = functions.filter_map(|function| function.preferred_align).max();
    let lends_its_address = globals()
        .any(|(fate, it)| fate == Fate::Alias && it.unnamed_addr != Some(UnnamedAddr::Global));

    let id = match leader.fate {
        Fate::Host => leader.id,
        _ => {
            let copy = local_copy(cx, &module.globals[leader.id], labels);
            module.globals.alloc(copy)
        }
    };
    let host = &mut module.globals[id];
    if !leader.arguments.is_empty() {
        let space = cx.address_space(host.pointer_type).expect("a symbol is a pointer");
        host.pointer_type = cx[module.target].pointer_to(cx, signature.ty, space);
        host.attachments =
            host.attachments.iter().filter(|it| &cx[it.0] == b"dbg").copied().collect();
    }
    (host.value_type, host.align) = (signature.ty, align);
    host.unnamed_addr = host.unnamed_addr.filter(|_| !lends_its_address);
    let function = host.function_mut().expect("it has a body");
    function.signature = cx.intern(&signature);
    function.preferred_align = preferred_align;
    id
}

fn local_copy(cx: &Context, leader: &Global, labels: &mut FxHashSet<Label>) -> Global {
    let stem = leader.label.name().map_or(&[][..], |name| &cx[name]);
    let first = if let Label::Number(number) = leader.label { number } else { 0 };
    let mut spellings = (first..).map(|repeat| {
        let suffix = if repeat == 0 { String::new() } else { format!(".{repeat}") };
        Label::Name(cx.name([stem, b".shared", suffix.as_bytes()].concat()))
    });
    Global {
        label: spellings.find(|&label| labels.insert(label)).expect("the spellings never end"),
        linkage: Linkage::Internal,
        dso_local: false,
        visibility: Visibility::Default,
        dll_storage: None,
        unnamed_addr: Some(UnnamedAddr::Global),
        comdat: None,
        // A `!guid` identifies the symbol, which the copy is not.
        attachments: leader
            .attachments
            .iter()
            .filter(|(kind, _)| &cx[*kind] != b"guid")
            .copied()
            .collect(),
        ..leader.clone()
    }
}

/// Gives the host its parameters, and leaves it the promises that all members make.
pub(super) fn draft(cx: &Context, module: &Module, merge: &Merge, host: GlobalId) -> Draft {
    let body_of = |id: GlobalId| &*module.globals[id].definition().expect("it is a member").body;
    let (body, like) = (body_of(host), &merge.members[0].arguments);
    let mut common: Vec<_> = code(cx, body).map(|inst| (inst, *body.inst(inst))).collect();
    for other in merge.members[1..].iter().map(|it| body_of(it.id)) {
        for ((_, ours), theirs) in common.iter_mut().zip(code(cx, other)) {
            weaken_instruction(cx, (body, ours), (other, other.inst(theirs)));
        }
    }

    let mut draft = Draft::new(module, host);
    draft.patch.facts = Some(module.globals[host].facts(cx));
    draft.patch.parameters = like.iter().map(|&argument| cx[argument].ty).collect();
    for (inst, data) in common.into_iter().filter(|(inst, data)| data != body.inst(*inst)) {
        draft.instruction(inst).0 = data;
    }
    let parameter = |number: u32| Value::Param(body.params().len() as u32 + number);
    for &(at, number) in &merge.parameters {
        draft.instruction(at.user).1[at.index as usize] = parameter(number);
    }
    let passed_on: Vec<_> = (0..like.len() as u32).map(parameter).collect();
    for &call in &merge.own_calls {
        draft.redirect(cx, module, (call, host), (&passed_on, like));
    }
    draft
}
