//! Replaces symbols with others, and erases them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{ModuleEditor, SymbolChange};
use crate::{
    Const, ConstKind, Context, Definition, Facts, Function, FunctionType, Global, GlobalId,
    GlobalKind, GlobalSlot, Id, Label, Module, SignatureData, Type, TypeList, Value,
};

#[derive(Clone, Copy)]
struct Replacement {
    symbol: GlobalId,
    facts: Facts,
}

/// By the symbol that is replaced.
type Replacements = FxHashMap<GlobalId, Replacement>;

impl ModuleEditor<'_> {
    /// Makes all code and data that mention a key mention its value instead. Both must have one
    /// pointer type, and no value may lead on to a third symbol. Numbered metadata is left alone.
    pub fn replace_symbols(&mut self, replacements: &FxHashMap<GlobalId, GlobalId>) {
        if replacements.is_empty() {
            return;
        }
        let cx = self.cx;
        self.forget_records_of_symbols();
        let with_facts = |(&old, &new): (&GlobalId, &GlobalId)| {
            assert_eq!(self.globals[old].pointer_type, self.globals[new].pointer_type);
            (old, Replacement { symbol: new, facts: self.globals[new].facts(cx) })
        };
        let replacements: Replacements = replacements.iter().map(with_facts).collect();
        self.update_symbols(|_, global| {
            let mut has_changed = false;
            for constant in global.constants_mut() {
                let replaced = replace_in_constant(cx, *constant, &replacements);
                has_changed |= replaced != *constant;
                *constant = replaced;
            }
            if let Some(definition) = global.definition_mut() {
                has_changed |= definition.rebind(cx, &replacements);
            }
            has_changed
        });
    }

    /// Nothing may refer to these any more but each other and debug information, where they
    /// become `poison`.
    pub fn erase_symbols(&mut self, ids: &[GlobalId]) {
        let cx = self.cx;
        if !ids.is_empty() {
            self.forget_records_of_symbols();
        }
        let takes_nothing = || {
            let ty = FunctionType { result: Type::VOID, params: TypeList::new(), variadic: false };
            cx.intern(&SignatureData::plain(cx, ty))
        };
        for &id in ids {
            let global = &mut self.module.globals[id];
            let signature = global.function().map_or_else(takes_nothing, |old| old.signature);
            global.kind = GlobalKind::Function(Function::declaration(signature));
            global.comdat = None;
        }
        self.mark_erased(ids);
        self.renumber_unnamed_symbols();
    }

    /// Erases declarations of intrinsics that nothing calls. They use nothing and have names, so
    /// unlike [`Self::erase_symbols`] this leaves the rest of the module as it is.
    pub fn erase_unused_intrinsics(&mut self, ids: &[GlobalId]) {
        self.mark_erased(ids);
    }

    fn mark_erased(&mut self, ids: &[GlobalId]) {
        self.module.erased.extend(ids);
        self.log.extend(ids.iter().copied().map(SymbolChange::Removed));
    }

    /// Older versions of LLVM allow no gaps in the numbers.
    pub fn renumber_unnamed_symbols(&mut self) {
        let Module { globals, erased, .. } = &mut *self.module;
        let mut next_number = 0;
        for (id, global) in globals.iter_mut() {
            if global.label.name().is_none() && !erased.contains(&id) {
                global.label = Label::Number(next_number);
                next_number += 1;
            }
        }
    }

    /// Drops the ThinLTO summary, and the use-list orders of all but a function's own values.
    pub fn forget_records_of_symbols(&mut self) {
        self.module.summary.clear();
        self.module.use_list_orders.clear();
        self.retain_use_list_orders(|subject| matches!(subject, Value::Inst(_) | Value::Param(_)));
    }

    pub(super) fn retain_use_list_orders(&mut self, keeps: impl Fn(Value) -> bool) {
        for definition in self.module.globals.values_mut().filter_map(Global::definition_mut) {
            if !definition.bindings.use_list_orders.is_empty() {
                let orders = &mut Arc::make_mut(&mut definition.bindings).use_list_orders;
                orders.retain(|order| keeps(order.subject));
            }
        }
    }
}

fn replace_in_constant(cx: &Context, constant: Const, replacements: &Replacements) -> Const {
    cx.map_constant(constant, &mut |part| {
        let ConstKind::Global(old) = part.kind else { return None };
        let new = replacements.get(&old)?.symbol;
        Some(cx.constant(part.ty, ConstKind::Global(new)))
    })
}

impl Definition {
    /// Says whether any slot was bound to a symbol that is replaced.
    fn rebind(&mut self, cx: &Context, replacements: &Replacements) -> bool {
        let mut symbols = self.bindings.globals.values().iter().flatten();
        if !symbols.any(|id| replacements.contains_key(id)) {
            return false;
        }
        let bindings = Arc::make_mut(&mut self.bindings);
        // Passes take two slots for two symbols, so only the first slot of each may stay in use.
        let mut first_slots = FxHashMap::default();
        let mut repeats = FxHashMap::default();
        for (index, symbol) in bindings.globals.values_mut().iter_mut().enumerate() {
            let Some(symbol) = symbol else { continue };
            let slot = GlobalSlot::from_index(index);
            if let Some(replacement) = replacements.get(symbol) {
                *symbol = replacement.symbol;
                if self.body.global_slots()[slot] != replacement.facts {
                    Arc::make_mut(&mut self.body).set_facts(slot, replacement.facts);
                }
            }
            let first = *first_slots.entry(*symbol).or_insert(slot);
            if first != slot {
                repeats.insert(slot, first);
            }
        }
        if !repeats.is_empty() {
            self.replace_slots(cx, &repeats);
        }
        true
    }

    fn replace_slots(&mut self, cx: &Context, new_slots: &FxHashMap<GlobalSlot, GlobalSlot>) {
        let body = Arc::make_mut(&mut self.body);
        body.code_hash = Default::default();
        for operand in &mut body.code.storage.operands {
            if let Value::Const(constant) = operand {
                *constant = cx.map_constant(*constant, &mut |part| {
                    let ConstKind::Slot(old) = part.kind else { return None };
                    let new = *new_slots.get(&old)?;
                    Some(cx.constant(part.ty, ConstKind::Slot(new)))
                });
            }
        }
    }
}
