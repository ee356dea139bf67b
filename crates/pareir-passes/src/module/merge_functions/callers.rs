//! Sends direct calls to the hosts.

use pareir_analysis::direct_callee;
use pareir_ir::{Context, Definition, Global, GlobalId, Id, Location, MdSlot, Metadata, Module};
use rustc_hash::FxHashMap;

use super::Member;
use super::patch::Draft;

/// The members whose calls move, each with its host.
pub(super) type Moves<'a> = FxHashMap<GlobalId, (&'a Member, GlobalId)>;

/// `None` if `caller` calls none of them.
pub(super) fn draft(
    cx: &Context,
    module: &Module,
    moves: &Moves,
    caller: GlobalId,
) -> Option<Draft> {
    let Definition { body, bindings } = module.globals[caller].definition()?;
    bindings.globals.values().iter().flatten().find(|id| moves.contains_key(id))?;
    let mut draft = None;
    for inst in body.all_insts() {
        let slot = body.inst(inst).op.call().and_then(|_| body.symbol(cx, body.operands(inst)[0]));
        let callee = slot.and_then(|slot| bindings.global(slot));
        let Some(&(member, host)) = callee.and_then(|id| moves.get(&id)) else { continue };
        let draft = draft.get_or_insert_with(|| Draft::new(module, caller));
        // Any other call counts as a use of the address, which may be replaced too.
        if direct_callee(cx, body, inst).is_some() {
            let extra: Vec<_> =
                member.arguments.iter().map(|&it| draft.import(cx, module, it)).collect();
            draft.redirect(cx, module, (inst, host), (&extra, &member.arguments));
        }

        // Between two functions with debug information, a call must have a location.
        if body.inst(inst).location.is_none()
            && let Some(scope) = subprogram(cx, &module.globals[caller])
        {
            let location = Location { line: 0, column: 0, scope, inlined_at: None };
            draft.patch.location = Some(location.to_metadata(cx));
            draft.instruction(inst).0.location =
                Some(MdSlot::from_index(body.metadata_slots().len()));
        }
    }
    draft
}

pub(super) fn subprogram(cx: &Context, function: &Global) -> Option<Metadata> {
    function.attachments.iter().find(|it| &cx[it.0] == b"dbg").map(|it| it.1)
}
