//! Sends direct calls to the hosts.

use pareir_analysis::direct_callee;
use pareir_ir::{Context, Definition, GlobalId, Inst, Module};
use rustc_hash::FxHashMap;

use super::Member;
use super::patch::{ExtraArguments, PatchBuilder};

/// The members whose calls move, each with its host.
pub(super) type Moves<'a> = FxHashMap<GlobalId, (&'a Member, GlobalId)>;

/// The patch for `caller`, or `None` if it calls no member whose calls move.
pub(super) fn patch(
    cx: &Context,
    module: &Module,
    moves: &Moves,
    caller: GlobalId,
) -> Option<PatchBuilder> {
    let definition @ Definition { body, bindings } = module.globals[caller].definition()?;
    if !bindings.globals.values().iter().flatten().any(|id| moves.contains_key(id)) {
        return None;
    }
    let mut builder = None;
    for inst in body.all_insts() {
        let callee = called_symbol(cx, definition, inst);
        let Some(&(member, host)) = callee.and_then(|id| moves.get(&id)) else { continue };
        // Any other call counts as a use of the address, which may be replaced too.
        if direct_callee(cx, body, inst).is_some() {
            let builder = builder.get_or_insert_with(|| PatchBuilder::new(module, caller));
            let like = &member.arguments;
            let values = like.iter().map(|&argument| builder.import(cx, module, argument));
            let values = &Vec::from_iter(values);
            builder.redirect(cx, module, inst, host, ExtraArguments { values, like });
        }
    }
    builder
}

/// The symbol that `inst` calls, with whatever type.
pub(super) fn called_symbol(cx: &Context, definition: &Definition, inst: Inst) -> Option<GlobalId> {
    let Definition { body, bindings } = definition;
    body.inst(inst).op.call()?;
    bindings.global(body.symbol(cx, body.operands(inst)[0])?)
}
