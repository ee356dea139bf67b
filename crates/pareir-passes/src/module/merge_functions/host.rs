//! The function that does the work of all members of a merge.

use pareir_analysis::code;
use pareir_ir::{
    AttrKind, Context, Global, GlobalId, Label, Linkage, Module, ModuleEditor, Signature,
    UnnamedAddr, Value, Visibility,
};
use rustc_hash::FxHashSet;

use super::patch::{ExtraArguments, PatchBuilder};
use super::promises::extended;
use super::{Fate, Merge, debug};
use crate::utils::copies::{Home, Instance, common_instruction, weaken_signature};

const SUFFIX: &str = ".shared";

/// Makes the host's symbol what it must be. Its body is still the first member's.
pub(super) fn declare(
    cx: &Context,
    module: &mut ModuleEditor,
    merge: &Merge,
    labels: &mut FxHashSet<Label>,
) -> GlobalId {
    let leader = &merge.members[0];
    let globals = || merge.members.iter().map(|member| &module.globals[member.id]);
    let functions = || globals().filter_map(Global::function);
    let mut signatures = functions().map(|function| &cx[function.signature]);
    let mut signature = signatures.next().expect("a merge has members").clone();
    signatures.for_each(|other| weaken_signature(cx, &mut signature, other));
    // One member may be active while another is called.
    signature.function =
        signature.function.filtered(cx, |attribute| attribute.kind() != Some(AttrKind::NoRecurse));
    let signature = cx.intern(&extended(cx, &signature, &leader.arguments));
    let align = globals().filter_map(|global| global.align).max();
    let preferred_align = functions().filter_map(|function| function.preferred_align).max();
    let mut aliases = merge.members.iter().filter(|member| member.fate == Fate::Alias);
    let lends_its_address =
        aliases.any(|alias| module.globals[alias.id].unnamed_addr != Some(UnnamedAddr::Global));

    let host = if leader.fate == Fate::Host {
        module.set_signature(leader.id, signature);
        let name = module.globals[leader.id].label.name();
        if merge.renames_host && name.is_some_and(|name| !cx.text(name).contains(SUFFIX)) {
            let label = shared_label(cx, &module.globals[leader.id], labels);
            module.rename(leader.id, label);
        }
        leader.id
    } else {
        let mut copy = local_copy(cx, &module.globals[leader.id], labels);
        copy.function_mut().expect("it has a body").signature = signature;
        if !leader.arguments.is_empty() {
            change_type(cx, module, &mut copy, signature);
        }
        module.add_function(copy)
    };
    module.raise_alignment(host, align);
    module.raise_preferred_alignment(host, preferred_align);
    if lends_its_address {
        module.make_address_significant(host);
    }
    host
}

/// Gives a new host the type of `signature`. Attachments other than `dbg` are about the old type.
fn change_type(cx: &Context, module: &Module, host: &mut Global, signature: Signature) {
    let space = cx.address_space(host.pointer_type).expect("a symbol is a pointer");
    host.value_type = cx[signature].ty;
    host.pointer_type = cx[module.target].pointer_to(cx, host.value_type, space);
    let subprogram = host.attachments.iter().filter(|&&(kind, _)| &cx[kind] == b"dbg");
    host.attachments = subprogram.copied().collect();
}

fn shared_label(cx: &Context, leader: &Global, labels: &mut FxHashSet<Label>) -> Label {
    let stem = leader.label.name().map_or(&[][..], |name| &cx[name]);
    let first = if let Label::Number(number) = leader.label { number } else { 0 };
    let mut spellings = (first..).map(|repeat| {
        let suffix = if repeat == 0 { String::new() } else { format!(".{repeat}") };
        Label::Name(cx.name([stem, SUFFIX.as_bytes(), suffix.as_bytes()].concat()))
    });
    spellings.find(|&label| labels.insert(label)).expect("the spellings never end")
}

fn local_copy(cx: &Context, leader: &Global, labels: &mut FxHashSet<Label>) -> Global {
    Global {
        label: shared_label(cx, leader, labels),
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
pub(super) fn patch(cx: &Context, module: &Module, merge: &Merge, host: GlobalId) -> PatchBuilder {
    let definition_of = |id: GlobalId| module.globals[id].definition().expect("it is a member");
    let body = &*definition_of(host).body;
    let bindings = Some(&*definition_of(host).bindings);
    let like = &merge.members[0].arguments;
    let mut common: Vec<_> = code(cx, body).map(|inst| (inst, *body.inst(inst))).collect();
    for other in merge.members[1..].iter().map(|member| definition_of(member.id)) {
        for ((_, ours), theirs) in common.iter_mut().zip(code(cx, &other.body)) {
            let kept = Instance { data: ours, code: body, bindings };
            let data = other.body.inst(theirs);
            let absorbed = Instance { data, code: &other.body, bindings: Some(&other.bindings) };
            *ours = common_instruction(cx, Home::Host, kept, absorbed);
        }
    }

    let mut builder = PatchBuilder::new(module, host);
    builder.patch.facts = Some(module.globals[host].facts(cx));
    builder.patch.parameters = like.iter().map(|&argument| cx[argument].ty).collect();
    for (inst, data) in common.into_iter().filter(|(inst, data)| data != body.inst(*inst)) {
        builder.instruction(inst).data = data;
    }
    let parameter = |number: u32| Value::Param(body.params().len() as u32 + number);
    for &(at, number) in &merge.parameters {
        builder.instruction(at.user).operands[at.index as usize] = parameter(number);
    }
    let passed_on: Vec<_> = (0..like.len() as u32).map(parameter).collect();
    for &call in &merge.own_calls {
        builder.redirect(cx, module, call, host, ExtraArguments { values: &passed_on, like });
    }
    if !merge.parameters.is_empty() {
        debug::forget_constants(cx, body, &mut builder);
    }
    builder
}
