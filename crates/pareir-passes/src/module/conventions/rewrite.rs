//! Gives the functions and their calls the new conventions.

use std::sync::Arc;

use pareir_analysis::direct_callee;
use pareir_ir::{
    AttrKind, Body, CallData, Context, Editor, GlobalId, GlobalSlot, ModuleEditor, Op,
    SignatureData, Table,
};

use super::Change;
use crate::utils::closed_functions::forbid_debugger_calls;
use crate::{Driver, Plan};

pub(super) fn apply(
    cx: &Context,
    module: &mut ModuleEditor,
    driver: &dyn Driver,
    changes: &Table<GlobalId, Change>,
) {
    let mut plans: Vec<(GlobalId, Arc<dyn Plan>)> = Vec::new();
    for (id, definition) in module.definitions() {
        let slots = definition.bindings.globals.iter();
        let callees = slots.filter_map(|(slot, &symbol)| Some((slot, changes[symbol?])));
        let callees = Vec::from_iter(callees.filter(|&(_, change)| change != Change::default()));
        if !callees.is_empty() {
            plans.push((id, Arc::new(NewCalls { callees })));
        }
    }
    driver.rewrite(module, plans);

    for (id, &change) in changes.iter().filter(|&(_, &change)| change != Change::default()) {
        let old = module.globals[id].function().expect("it has a convention").signature;
        module.change_prototype(id, cx.intern(&changed(cx, &cx[old], change)));
        forbid_debugger_calls(cx, module, id);
    }
}

fn changed(cx: &Context, old: &SignatureData, change: Change) -> SignatureData {
    let mut new = SignatureData { convention: change.convention(old.convention), ..old.clone() };
    if let Some(index) = change.kept_pointer {
        new.params[index] = old.params[index].with_flag(cx, AttrKind::SwiftSelf);
    }
    new
}

#[derive(PartialEq)]
struct NewCalls {
    /// In rising order of their slots.
    callees: Vec<(GlobalSlot, Change)>,
}

impl Plan for NewCalls {
    fn apply(&self, cx: &Context, body: &Body) -> Body {
        let mut editor = Editor::new(cx, body);
        let change_of = |callee: GlobalSlot| {
            let position = self.callees.binary_search_by_key(&callee, |&(slot, _)| slot).ok()?;
            Some(self.callees[position].1)
        };
        for inst in body.all_insts() {
            let Some(change) = direct_callee(cx, body, inst).and_then(change_of) else { continue };
            editor.update(inst, |data| {
                if let Op::Call(call) | Op::Invoke(call) = &mut data.op {
                    let signature = changed(cx, &cx[*call].signature, change);
                    *call = cx.intern(&CallData { signature, ..cx[*call].clone() });
                }
            });
        }
        editor.finish().unwrap_or_else(|| body.clone())
    }
}
