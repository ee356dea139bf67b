//! Carries out the changes to symbols, and those that follow in code.

use std::sync::Arc;

use pareir_analysis::{Overviews, direct_callee};
use pareir_ir::{
    Body, CallData, CallingConvention, Context, Editor, GlobalId, GlobalSlot, Inst, ModuleEditor,
    Op, SignatureData, Table,
};

use super::Change;
use super::accesses::Census;
use super::variables::Verdict;
use crate::utils::dead_code::erase_unused;
use crate::{Driver, ModuleReport, Plan};

pub(super) fn apply(
    cx: &Context,
    module: &mut ModuleEditor,
    driver: &dyn Driver,
    overviews: Overviews,
    census: &Census,
    changes: &Table<GlobalId, Change>,
    report: &mut ModuleReport,
) {
    let mut plans: Vec<(GlobalId, Arc<dyn Plan>)> = Vec::new();
    for ((id, definition), accesses) in module.definitions().zip(&census.functions) {
        let change_of = |slot| definition.bindings.global(slot).map(|symbol| changes[symbol]);
        let is_dead = |slot| change_of(slot).is_some_and(|change| change.variable.is_some());
        let is_fast = |slot| change_of(slot).is_some_and(|change| change.becomes_fast);
        let dead_writes = accesses.writes.iter().filter(|write| is_dead(write.symbol));
        let slots = definition.bindings.globals.iter().map(|(slot, _)| slot);
        let cleanup = Cleanup {
            dead_writes: dead_writes.map(|write| write.inst).collect(),
            fast_callees: slots.filter(|&slot| is_fast(slot)).collect(),
        };
        if cleanup != Cleanup::default() && driver.may_change(module, id) {
            report.count("stores", cleanup.dead_writes.len() as u32);
            plans.push((id, Arc::new(cleanup)));
        }
    }
    let first_change = module.changes().len();
    driver.rewrite(module, plans);
    let unused = unused_variables(module, driver, overviews, first_change, changes);

    for (id, change) in changes.iter() {
        if change.variable == Some(Verdict::Constant) {
            module.make_constant(id);
        }
        if let Some(scope) = change.address {
            module.make_address_unnamed(id, scope);
        }
        if change.becomes_fast {
            let old = module.globals[id].function().expect("it has a convention").signature;
            module.change_prototype(id, cx.intern(&with_fastcc(&cx[old])));
        }
    }
    module.erase_symbols(&unused);
}

/// The unread variables that no code mentions now that their writes are gone.
fn unused_variables(
    module: &ModuleEditor,
    driver: &dyn Driver,
    mut overviews: Overviews,
    first_change: usize,
    changes: &Table<GlobalId, Change>,
) -> Vec<GlobalId> {
    let unread = changes.iter().filter(|(_, change)| change.variable == Some(Verdict::Unread));
    let mut unread = Vec::from_iter(unread.map(|(id, _)| id));
    if !unread.is_empty() {
        driver.update_overviews(module, &mut overviews, &module.changes()[first_change..]);
        let usage = driver.usage(module, &overviews);
        unread.retain(|&id| !usage[id].is_address_taken && module.globals[id].comdat.is_none());
    }
    unread
}

fn with_fastcc(signature: &SignatureData) -> SignatureData {
    SignatureData { convention: CallingConvention::FAST, ..signature.clone() }
}

#[derive(Default, PartialEq)]
struct Cleanup {
    dead_writes: Vec<Inst>,
    /// In rising order.
    fast_callees: Vec<GlobalSlot>,
}

impl Plan for Cleanup {
    fn apply(&self, cx: &Context, body: &Body) -> Body {
        let mut editor = Editor::new(cx, body);
        let is_fast = |slot| self.fast_callees.binary_search(&slot).is_ok();
        for inst in body.all_insts() {
            if direct_callee(cx, body, inst).is_some_and(is_fast) {
                editor.update(inst, |data| {
                    if let Op::Call(call) | Op::Invoke(call) = &mut data.op {
                        let signature = with_fastcc(&cx[*call].signature);
                        *call = cx.intern(&CallData { signature, ..cx[*call].clone() });
                    }
                });
            }
        }
        let mut operands = Vec::new();
        for &write in &self.dead_writes {
            operands.extend(body.operands(write));
            editor.erase(write);
        }
        erase_unused(&mut editor, operands);
        editor.finish().unwrap_or_else(|| body.clone())
    }
}
