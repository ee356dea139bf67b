//! Puts changed functions into a module, with the symbols that they need.

use std::sync::Arc;

use pareir_ir::{
    self as ir, Body, Context, FieldKey, GlobalId, GlobalSlot, Id, Label, Location, ModuleEditor,
    Name,
};
use rustc_hash::FxHashMap;

use super::change::Referent;
use super::symbols::{check_same_type, local_variable};
use super::{Attempt, Change};

/// Finds symbols by their labels, and new labels.
struct Names {
    symbols: FxHashMap<Label, GlobalId>,
    /// The last suffix that each stem was given.
    suffixes: FxHashMap<Name, u32>,
}

/// `changes` all have a body. The error is a function, and the mistake that was made in it.
pub(crate) fn install(
    cx: &Context,
    module: &mut ModuleEditor<'_>,
    changes: &[(GlobalId, &Change)],
) -> Result<(), (GlobalId, String)> {
    let new_body = |&(id, change): &(GlobalId, &Change)| Some((id, change.body.clone()?));
    let mut bodies = Vec::from_iter(changes.iter().filter_map(new_body));
    if changes.iter().any(|(_, change)| !change.referents.is_empty()) {
        module.forget_use_list_orders();
        let mut names = Names { symbols: module.labels(), suffixes: FxHashMap::default() };
        // Declarations go first, since they cannot make way for a new variable.
        for ((id, body), (_, change)) in bodies.iter().zip(changes) {
            declare(cx, module, &mut names, body, change).map_err(|mistake| (*id, mistake))?;
        }
        for ((id, body), (_, change)) in bodies.iter_mut().zip(changes) {
            bind(cx, module, &mut names, *id, body, change);
        }
    }
    module.replace_bodies(bodies);
    for &(id, _) in changes.iter().filter(|(_, change)| change.has_bare_calls) {
        locate_calls(cx, module, id);
    }
    Ok(())
}

fn new_slots(body: &Body, change: &Change) -> impl Iterator<Item = (GlobalSlot, Referent)> + use<> {
    let first = body.global_slots().len() - change.referents.len();
    (first..).map(GlobalSlot::from_index).zip(change.referents.clone())
}

fn declare(
    cx: &Context,
    module: &mut ModuleEditor<'_>,
    names: &mut Names,
    body: &Body,
    change: &Change,
) -> Attempt {
    for (slot, referent) in new_slots(body, change) {
        let Referent::Declaration(label) = referent else { continue };
        let facts = &cx[body.global_slots()[slot]];
        let wanted = facts.to_declaration(label);
        match names.symbols.get(&label) {
            Some(&other) => check_same_type(cx, module.globals[other].facts(cx), &wanted)
                .map_err(|cause| format!("cannot declare `@{}`: {cause}", label.text(cx)))?,
            None => _ = names.symbols.insert(label, module.add_symbol(wanted)),
        }
    }
    Ok(())
}

/// Binds the new slots of `body`, which the function `id` is about to get.
fn bind(
    cx: &Context,
    module: &mut ModuleEditor<'_>,
    names: &mut Names,
    id: GlobalId,
    body: &mut Arc<Body>,
    change: &Change,
) {
    for (slot, referent) in new_slots(body, change) {
        let symbol = match referent {
            Referent::Symbol(label) | Referent::Declaration(label) => names.symbols[&label],
            Referent::Local { stem, initializer, is_constant } => {
                let bindings = &module.globals[id].definition().expect("it is defined").bindings;
                let label = names.unused(cx, stem);
                let content = bindings.in_module(cx, initializer);
                let new = local_variable(cx, module.target, label, content, is_constant);
                *names.symbols.entry(label).or_insert(module.add_symbol(new))
            }
        };
        module.bind_next_slots(id, &[symbol]);
        let facts = module.globals[symbol].facts(cx);
        if body.global_slots()[slot] != facts {
            Arc::make_mut(body).set_facts(slot, facts);
        }
    }
}

/// In a function with debug information, LLVM rejects a call with no location once the callee has
/// some too, which a later link can bring about.
pub(super) fn locate_calls(cx: &Context, module: &mut ModuleEditor<'_>, id: GlobalId) {
    let Some(scope) = module.globals[id].attachment(cx, b"dbg") else { return };
    let body = &module.globals[id].definition().expect("it is defined").body;
    let is_bare = |&inst: &ir::Inst| {
        let data = body.inst(inst);
        data.op.call().is_some() && data.location.is_none() && body.intrinsic(cx, inst).is_none()
    };
    let first_line = module.nodes.get(cx, scope).map_or(0, |node| node.number(FieldKey::ScopeLine));
    let line_of = |call: ir::Inst| if body.block_of(call) == body.entry() { first_line } else { 0 };
    let calls = Vec::from_iter(body.all_insts().filter(is_bare).map(|call| (call, line_of(call))));
    for (call, line) in calls {
        let location = Location { line, column: 0, scope, inlined_at: None };
        module.set_location(id, call, location.to_metadata(cx));
    }
}

impl Names {
    fn unused(&mut self, cx: &Context, stem: Name) -> Label {
        let suffix = self.suffixes.entry(stem).or_default();
        let mut label = Label::Name(stem);
        while self.symbols.contains_key(&label) {
            *suffix += 1;
            label = Label::Name(cx.name(format!("{}.{suffix}", cx.text(stem))));
        }
        label
    }
}
