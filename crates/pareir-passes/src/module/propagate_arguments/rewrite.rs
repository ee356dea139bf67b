//! Changes the functions that lose a port, and their callers.

use std::collections::BTreeMap;
use std::sync::Arc;

use pareir_ir::{
    AttrKind, Body, CallData, Const, ConstKind, Context, Editor, Facts, Flags, GlobalId,
    GlobalSlot, Id, Inst, Location, MdSlotData, Metadata, ModuleEditor, Op, Type, Value,
};
use rustc_hash::FxHashMap;

use super::Fate;
use super::flows::{Ports, Program};
use super::trim::Trim;
use crate::utils::closed_functions::forbid_debugger_calls;
use crate::utils::dead_code::erase_unused;
use crate::{Driver, Plan};

/// Metadata of a call that says nothing about its result.
const ABOUT_THE_CALL: &[&[u8]] = &[
    b"alias.scope",
    b"annotation",
    b"callsite",
    b"llvm.access.group",
    b"noalias",
    b"nosanitize",
    b"prof",
    b"srcloc",
];

/// All that the pass does to a module.
pub(super) struct Edits {
    trims: Vec<(GlobalId, Arc<Trim>)>,
    drafts: BTreeMap<GlobalId, Draft>,
}

pub(super) fn prepare(program: &Program, decisions: &[(GlobalId, Ports<Fate>)]) -> Edits {
    let mut edits = Edits { trims: Vec::new(), drafts: BTreeMap::new() };
    for (id, fates) in decisions {
        let trim = Arc::new(Trim::new(program.cx, fates));
        let own = edits.draft(program, *id);
        own.plan.own = Some(trim.clone());
        for (index, &fate) in (0..).zip(&fates.params) {
            own.replace(program, Value::Param(index), fate);
        }
        for site in &program.call_sites[*id] {
            let caller = edits.draft(program, site.caller);
            caller.plan.calls.insert(site.inst, trim.clone());
            caller.replace(program, Value::Inst(site.inst), fates.result);
        }
        edits.trims.push((*id, trim));
    }
    edits
}

impl Edits {
    fn draft(&mut self, program: &Program, function: GlobalId) -> &mut Draft {
        self.drafts.entry(function).or_insert_with(|| Draft::new(program, function))
    }

    pub(super) fn apply(self, cx: &Context, module: &mut ModuleEditor, driver: &dyn Driver) {
        let mut plans: Vec<(GlobalId, Arc<dyn Plan>)> = Vec::new();
        for (function, draft) in self.drafts {
            if !draft.added.is_empty() {
                module.bind_next_slots(function, &draft.added);
            }
            plans.push((function, Arc::new(draft.plan)));
        }
        driver.rewrite(module, plans);
        for (id, trim) in self.trims {
            let old = module.globals[id].function().expect("it has a body").signature;
            module.change_prototype(id, cx.intern(&trim.signature(cx, &cx[old])));
            forbid_debugger_calls(cx, module, id);
        }
    }
}

/// A plan in the making, with the symbols that its new slots stand for.
struct Draft {
    function: GlobalId,
    plan: Rewrite,
    slots: FxHashMap<GlobalId, GlobalSlot>,
    added: Vec<GlobalId>,
}

impl Draft {
    fn new(program: &Program, function: GlobalId) -> Self {
        // Of two slots for one symbol, the first is the one in use.
        let slots = program.definition(function).bindings.globals.iter().rev();
        let slots = slots.filter_map(|(slot, &id)| Some((id?, slot))).collect();
        Self { function, plan: Rewrite::default(), slots, added: Vec::new() }
    }

    fn replace(&mut self, program: &Program, value: Value, fate: Fate) {
        let cx = program.cx;
        let constant = match fate {
            Fate::Kept => return,
            Fate::Unused => cx.poison(program.definition(self.function).body.type_of(cx, value)),
            Fate::Constant(constant) => self.import(program, constant),
        };
        self.plan.replacements.push((value, constant));
    }

    /// A constant of the module as one of the body.
    fn import(&mut self, program: &Program, constant: Const) -> Const {
        let Program { cx, module, .. } = *program;
        let old_slots = program.definition(self.function).body.global_slots().len();
        cx.map_constant(constant, &mut |part| {
            let ConstKind::Global(id) = part.kind else { return None };
            if module.globals[id].function().is_some() {
                self.plan.location =
                    module.globals[self.function].attachment(cx, b"dbg").map(|scope| {
                        Location { line: 0, column: 0, scope, inlined_at: None }.to_metadata(cx)
                    });
            }
            let slot = *self.slots.entry(id).or_insert_with(|| {
                self.plan.new_slots.push(module.globals[id].facts(cx));
                self.added.push(id);
                GlobalSlot::from_index(old_slots + self.added.len() - 1)
            });
            Some(cx.constant(part.ty, ConstKind::Slot(slot)))
        })
    }
}

#[derive(Default, PartialEq)]
struct Rewrite {
    own: Option<Arc<Trim>>,
    calls: BTreeMap<Inst, Arc<Trim>>,
    /// What stands for each parameter and result that goes.
    replacements: Vec<(Value, Const)>,
    new_slots: Vec<Facts>,
    /// For calls that become direct. Between functions with debug information they need one.
    location: Option<Metadata>,
}

impl Plan for Rewrite {
    fn apply(&self, cx: &Context, body: &Body) -> Body {
        let mut editor = Editor::new(cx, body);
        self.new_slots.iter().for_each(|&facts| editor.add_slot(facts));
        for &(value, constant) in &self.replacements {
            editor.replace_all_uses(value, Value::Const(constant));
        }
        if let Some(location) = self.location {
            locate_new_direct_calls(&mut editor, body, location);
        }

        let mut dropped = Vec::new();
        for (&call, trim) in &self.calls {
            dropped.extend(editor.arguments(cx, call));
            trim_call(&mut editor, call, trim);
        }
        if self.own.as_ref().is_some_and(|own| own.drops_result) {
            for ret in body.all_insts().filter(|&inst| body.inst(inst).op == Op::Ret) {
                dropped.extend(editor.operands(ret));
                editor.set_operands(ret, &[]);
            }
        }
        erase_unused(&mut editor, dropped);
        let own = self.own.as_ref();
        editor.finish_without_params(|index| own.is_some_and(|own| own.drops_param[index]))
    }
}

fn locate_new_direct_calls(editor: &mut Editor, body: &Body, location: Metadata) {
    let mut slot = None;
    for inst in body.all_insts() {
        let data = body.inst(inst);
        if data.op.call().is_some()
            && data.location.is_none()
            && editor.operands(inst)[0] != body.operands(inst)[0]
        {
            slot.get_or_insert_with(|| editor.derive_metadata(MdSlotData::Literal(location)));
            editor.update(inst, |data| data.location = slot);
        }
    }
}

fn trim_call(editor: &mut Editor, inst: Inst, trim: &Trim) {
    let cx = editor.cx;
    let (callee, rest) = editor.operands(inst).split_at(1);
    let (arguments, destinations) = rest.split_at(trim.drops_param.len());
    let operands = [callee, &Vec::from_iter(trim.kept(arguments)), destinations].concat();
    editor.set_operands(inst, &operands);
    editor.update(inst, |data| {
        if let Op::Call(call) | Op::Invoke(call) = &mut data.op {
            let mut signature = trim.signature(cx, &cx[*call].signature);
            // With fewer parameters, a local `floor` could pass for the C library's.
            signature.function = signature.function.with_flag(cx, AttrKind::NoBuiltin);
            *call = cx.intern(&CallData { signature, ..cx[*call].clone() });
        }
        if trim.drops_result {
            let mut attachments = cx[data.attachments].to_vec();
            attachments.retain(|attachment| ABOUT_THE_CALL.contains(&&cx[attachment.kind]));
            data.attachments = cx.intern(attachments.as_slice());
            data.flags = Flags::empty();
            data.ty = Type::VOID;
        }
    });
}
