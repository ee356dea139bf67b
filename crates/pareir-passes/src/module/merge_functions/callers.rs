//! Sends direct calls to the hosts.

use pareir_analysis::direct_callee;
use pareir_ir::{Context, Definition, Global, GlobalId, Id, Location, MdSlot, Metadata, Module};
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
    let Definition { body, bindings } = module.globals[caller].definition()?;
    if !bindings.globals.values().iter().flatten().any(|id| moves.contains_key(id)) {
        return None;
    }
    let mut builder = None;
    for inst in body.all_insts() {
        let slot = body.inst(inst).op.call().and_then(|_| body.symbol(cx, body.operands(inst)[0]));
        let callee = slot.and_then(|slot| bindings.global(slot));
        let Some(&(member, host)) = callee.and_then(|id| moves.get(&id)) else { continue };
        let builder = builder.get_or_insert_with(|| PatchBuilder::new(module, caller));
        // Any other call counts as a use of the address, which may be replaced too.
        if direct_callee(cx, body, inst).is_some() {
            let like = &member.arguments;
            let values = like.iter().map(|&argument| builder.import(cx, module, argument));
            let values = &Vec::from_iter(values);
            builder.redirect(cx, module, inst, host, ExtraArguments { values, like });
        }

        // Between two functions with debug information, a call must have a location.
        if body.inst(inst).location.is_none()
            && let Some(scope) = subprogram(cx, &module.globals[caller])
        {
            let location = Location { line: 0, column: 0, scope, inlined_at: None };
            let new_slot = MdSlot::from_index(body.metadata_slots().len());
            builder.patch.location = Some(location.to_metadata(cx));
            builder.instruction(inst).data.location = Some(new_slot);
        }
    }
    builder
}

fn subprogram(cx: &Context, function: &Global) -> Option<Metadata> {
    let &(_, node) = function.attachments.iter().find(|&&(kind, _)| &cx[kind] == b"dbg")?;
    Some(node)
}
