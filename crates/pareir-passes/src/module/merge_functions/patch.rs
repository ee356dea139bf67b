//! The one kind of change that the pass makes to a body.

use std::collections::BTreeMap;
use std::sync::Arc;

use pareir_ir::{
    Body, BodyBuilder, CallData, Const, ConstKind, Context, Definition, Facts, GlobalId,
    GlobalSlot, Id, Inst, InstData, LocalName, Module, ModuleEditor, Op, Param, Type, Value,
};
use rustc_hash::FxHashMap;

use super::promises::extended;
use crate::{Driver, Plan};

/// Adds parameters and slots, and replaces instructions one for one.
#[derive(Default, PartialEq)]
pub(super) struct Patch {
    pub(super) facts: Option<Facts>,
    pub(super) parameters: Vec<Type>,
    symbols: Vec<Facts>,
    instructions: BTreeMap<Inst, NewInst>,
}

impl Plan for Patch {
    fn apply(&self, _: &Context, body: &Body) -> Body {
        let mut new = BodyBuilder::new(body.target, self.facts.unwrap_or(body.facts));
        let copy_name = |new: &mut BodyBuilder, name: Option<LocalName>| {
            name.map(|name| new.push_name(body.name(name)))
        };
        let added = self.parameters.iter().map(|&ty| Param { ty, name: None });
        for param in body.params().iter().copied().chain(added) {
            let name = copy_name(&mut new, param.name);
            new.push_param(Param { name, ..param });
        }
        for &facts in body.global_slots().values().iter().chain(&self.symbols) {
            new.push_global(facts);
        }
        for &slot in body.metadata_slots().values() {
            new.push_metadata(slot);
        }
        let mut changes = self.instructions.iter().peekable();
        for block in body.blocks() {
            let name = copy_name(&mut new, body.block(block).name);
            new.push_block(name);
            for inst in body.insts(block) {
                let (data, operands) = match changes.next_if(|&(&changed, _)| changed == inst) {
                    Some((_, NewInst { data, operands })) => (data, &operands[..]),
                    None => (body.inst(inst), body.operands(inst)),
                };
                let name = copy_name(&mut new, data.name);
                new.push_inst(data.with_name(name), operands);
            }
        }
        let mut new = new.take();
        for (block, label) in body.address_taken_blocks() {
            new.mark_address_taken(block, label);
        }
        new
    }
}

/// The replacement for one instruction.
#[derive(PartialEq)]
pub(super) struct NewInst {
    pub(super) data: InstData,
    pub(super) operands: Vec<Value>,
}

/// A patch in the making, with the symbols that its new slots stand for.
pub(super) struct PatchBuilder {
    function: GlobalId,
    pub(super) patch: Patch,
    body: Arc<Body>,
    slots: FxHashMap<GlobalId, GlobalSlot>,
    added: Vec<GlobalId>,
}

/// The arguments that a call gains.
#[derive(Clone, Copy)]
pub(super) struct ExtraArguments<'a> {
    pub(super) values: &'a [Value],
    /// Constants of the same types as the values.
    pub(super) like: &'a [Const],
}

impl PatchBuilder {
    pub(super) fn new(module: &Module, function: GlobalId) -> Self {
        let definition = module.globals[function].definition().expect("it is patched");
        let Definition { body, bindings } = definition;
        // Of two slots for one symbol, the first is the one in use.
        let slots = bindings.globals.iter().rev().filter_map(|(slot, &id)| Some((id?, slot)));
        Self {
            function,
            patch: Patch::default(),
            body: body.clone(),
            slots: slots.collect(),
            added: Vec::new(),
        }
    }

    pub(super) fn instruction(&mut self, inst: Inst) -> &mut NewInst {
        let body = &self.body;
        let original =
            || NewInst { data: *body.inst(inst), operands: body.operands(inst).to_vec() };
        self.patch.instructions.entry(inst).or_insert_with(original)
    }

    /// A constant of the module as one of the body.
    pub(super) fn import(&mut self, cx: &Context, module: &Module, constant: Const) -> Value {
        Value::Const(cx.map_constant(constant, &mut |part| {
            let ConstKind::Global(id) = part.kind else { return None };
            let slot = *self.slots.entry(id).or_insert_with(|| {
                self.patch.symbols.push(module.globals[id].facts(cx));
                self.added.push(id);
                GlobalSlot::from_index(self.body.global_slots().len() + self.added.len() - 1)
            });
            Some(cx.constant(part.ty, ConstKind::Slot(slot)))
        }))
    }

    /// Makes a direct call go to `host`, with `extra` arguments after its own.
    pub(super) fn redirect(
        &mut self,
        cx: &Context,
        module: &Module,
        inst: Inst,
        host: GlobalId,
        extra: ExtraArguments,
    ) {
        let callee = self.import(cx, module, address_of(cx, module, host));
        let NewInst { data, operands } = self.instruction(inst);
        let (Op::Call(call) | Op::Invoke(call)) = &mut data.op else {
            unreachable!("it is a call")
        };
        let end = cx[*call].input_count();
        operands[0] = callee;
        operands.splice(end..end, extra.values.iter().copied());
        let signature = extended(cx, &cx[*call].signature, extra.like);
        *call = cx.intern(&CallData { signature, ..cx[*call].clone() });
    }
}

pub(super) fn address_of(cx: &Context, module: &Module, id: GlobalId) -> Const {
    cx.constant(module.globals[id].pointer_type, ConstKind::Global(id))
}

pub(super) fn apply_patches(
    module: &mut ModuleEditor,
    driver: &dyn Driver,
    builders: Vec<PatchBuilder>,
) {
    let mut plans: Vec<(GlobalId, Arc<dyn Plan>)> = Vec::new();
    for PatchBuilder { function, patch, added, .. } in builders {
        module.bind_next_slots(function, &added);
        plans.push((function, Arc::new(patch)));
    }
    driver.rewrite(module, plans);
}
