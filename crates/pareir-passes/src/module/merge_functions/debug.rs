//! The debug information of hosts, of their callers and of stubs.
//!
//! A call of a member reads as if the member were a stub that is inlined there. So a backtrace
//! names the member that was called, and a breakpoint on its name stops for its calls alone.

use pareir_analysis::code;
use pareir_ir::{
    Bindings, Body, BodyBuilder, Context, DebugKind, Definition, Global, GlobalId, Inst, Location,
    MdSlot, MdSlotData, Metadata, Module, ModuleEditor, Node, Op, Shape, Value,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::callers::called_symbol;
use super::patch::PatchBuilder;
use super::{Fate, Member, Merge, Redirect};
use crate::Driver;
use crate::utils::shared_debug::{
    CodeCopy, Description, NewScopes, Root, Sources, discriminator, shared_name, start_of,
    with_discriminator,
};

/// Gives each call that will run a host the frame of the member that it names.
pub(super) fn name_callees(
    cx: &Context,
    module: &mut ModuleEditor,
    driver: &dyn Driver,
    merges: &[Merge],
) {
    let subprogram_of = |id: GlobalId| module.globals[id].attachment(cx, b"dbg");
    let callers = module.definitions().map(|(id, _)| id);
    let callers =
        callers.filter(|&id| subprogram_of(id).is_some() && driver.may_change(module, id));
    let callers = Vec::from_iter(callers);
    if callers.is_empty() {
        return;
    }
    let members = merges.iter().flat_map(|merge| &merge.members);
    let goes_to_host =
        |member: &&Member| member.fate == Fate::Host || member.redirect != Redirect::Nothing;
    let callees = Vec::from_iter(members.filter(goes_to_host).map(|member| member.id));
    let sources = Sources::new(cx, module, callees.iter().copied());
    // The calls of a member that is shared already have their frames.
    let frame_of = |id| subprogram_of(id).filter(|_| sources.origins(id).is_none());
    let frames = FxHashMap::from_iter(callees.iter().map(|&id| (id, frame_of(id))));

    let calls = driver.parallel_map(&callers, |&caller| {
        let definition = module.globals[caller].definition().expect("it is a caller");
        let with_frame = |inst| Some((inst, *frames.get(&called_symbol(cx, definition, inst)?)?));
        Vec::from_iter(definition.body.all_insts().filter_map(with_frame))
    });
    for (caller, calls) in callers.into_iter().zip(calls) {
        calls.into_iter().for_each(|(call, frame)| name_callee(cx, module, caller, call, frame));
    }
}

fn name_callee(
    cx: &Context,
    module: &mut ModuleEditor,
    caller: GlobalId,
    call: Inst,
    callee: Option<Metadata>,
) {
    let global = &module.globals[caller];
    let Definition { body, bindings } = global.definition().expect("it is a caller");
    let slot = body.inst(call).location;
    let old = slot.and_then(|slot| Location::read(cx, &module.nodes, bindings.metadata[slot]));
    // Between two functions with debug information, a call must have a location.
    let scope = global.attachment(cx, b"dbg").expect("it is described");
    let site = old.unwrap_or(Location { line: 0, column: 0, scope, inlined_at: None });
    let location = match callee {
        None if old.is_some() => return,
        None => site,
        Some(callee) => {
            let node = module.nodes.get(cx, site.to_metadata(cx)).expect("it is a location");
            let inlined_at =
                Metadata::Node(module.add_node(Node { distinct: true, ..node.clone() }));
            // If the caller is shared, the discriminator leads to its row.
            let nodes = &module.nodes;
            let scope = with_discriminator(cx, nodes, callee, discriminator(cx, nodes, site));
            Location { scope, inlined_at: Some(inlined_at), ..start_of(cx, nodes, callee) }
        }
    };
    module.set_location(caller, call, location.to_metadata(cx));
}

/// For each merge, a description of its host, if the first member has debug information.
pub(super) fn describe(
    cx: &Context,
    module: &Module,
    driver: &dyn Driver,
    merges: &[Merge],
) -> Vec<Option<Description>> {
    let members = merges.iter().flat_map(|merge| &merge.members);
    let sources = Sources::new(cx, module, members.map(|member| member.id));
    let code_copy = |member: &Member| {
        let Definition { body, bindings } =
            module.globals[member.id].definition().expect("it is a member");
        let location = |inst| Some(bindings.metadata[body.inst(inst).location?]);
        CodeCopy {
            function: member.id,
            call: None,
            locations: code(cx, body).map(location).collect(),
        }
    };
    driver.parallel_map(merges, |merge| {
        sources.subprogram(merge.members[0].id)?;
        let (leader, others) = merge.members.split_first()?;
        let is_served =
            |member: &&Member| member.fate != Fate::Kept || member.redirect != Redirect::Nothing;
        let served = [leader].into_iter().chain(others.iter().filter(is_served));
        Some(Description::new(&sources, &Vec::from_iter(served.map(code_copy))))
    })
}

/// Gives `host`, which has the first member's body, a subprogram of its own.
pub(super) fn adopt(
    cx: &Context,
    module: &mut ModuleEditor,
    host: GlobalId,
    description: &Description,
) {
    let old = module.globals[host].attachment(cx, b"dbg").expect("it is described");
    let Definition { body, bindings } =
        module.globals[host].definition().expect("it is a host").clone();
    let name = shared_name(description.function_names());
    let root = Root { old, name: &name, first_line: None, description: Some(description) };
    let mut scopes = NewScopes::new(cx, module, root);

    let metadata = bindings.metadata.values().iter().map(|&old| scopes.any(old)).collect();
    let mut locations = Vec::new();
    for (inst, &discriminator) in code(cx, &body).zip(&description.discriminators) {
        if let Some(slot) = body.inst(inst).location {
            locations
                .push((inst, scopes.location(Some(bindings.metadata[slot]), Some(discriminator))));
        }
    }
    let subprogram = scopes.subprogram;
    module.set_attachment(host, b"dbg", subprogram);
    module.rebind_metadata(host, metadata);
    for (inst, location) in locations {
        module.set_location(host, inst, location);
    }
}

/// Where members differ in constants, a variable's constant value may be the first member's alone.
pub(super) fn forget_constants(cx: &Context, body: &Body, builder: &mut PatchBuilder) {
    for inst in body.all_insts() {
        let Op::Debug(op) = body.inst(inst).op else { continue };
        for (index, operand) in body.operands(inst).iter().enumerate().skip(op.kind.first_value()) {
            if let Some(constant) = operand.as_const() {
                builder.instruction(inst).operands[index] =
                    Value::Const(cx.poison(cx[constant].ty));
            }
        }
    }
}

/// Adds the records of `member`'s parameters to its stub, and gives the location for the call.
pub(super) fn describe_stub(
    cx: &Context,
    module: &Module,
    member: &Global,
    stub: &mut BodyBuilder,
    new_bindings: &mut Bindings,
) -> Option<MdSlot> {
    let subprogram = member.attachment(cx, b"dbg")?;
    let Definition { body, bindings } = member.definition()?;
    let mut bind = |stub: &mut BodyBuilder, metadata, shape| {
        new_bindings.metadata.push(metadata);
        stub.push_metadata(MdSlotData::Bound(shape))
    };
    let mut described = FxHashSet::default();
    for inst in body.insts(body.entry()) {
        let data = *body.inst(inst);
        if let Op::Debug(op) = data.op
            && op.kind == DebugKind::Value
            && let &[Value::Metadata(variable), Value::Metadata(expression), value] =
                body.operands(inst)
            && described.insert((variable, expression))
            && let Value::Param(_) = value
            && let Some(location) = data.location
            && Location::read(cx, &module.nodes, bindings.metadata[location])?.inlined_at.is_none()
        {
            let [variable, expression, location] = [variable, expression, location]
                .map(|slot| bind(stub, bindings.metadata[slot], body.shape(slot)));
            let operands = [Value::Metadata(variable), Value::Metadata(expression), value];
            stub.push_inst(data.with_location(Some(location)), &operands);
        }
    }
    Some(bind(stub, start_of(cx, &module.nodes, subprogram).to_metadata(cx), Shape::Opaque))
}
