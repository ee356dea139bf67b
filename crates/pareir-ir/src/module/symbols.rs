//! Edits that module passes make to the table of symbols.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{
    Bindings, Const, ConstKind, Context, Definition, Facts, Function, FunctionType, Global,
    GlobalId, GlobalKind, GlobalSlot, Id, Label, Module, Node, NodeId, SignatureData, Type,
    TypeList, Value,
};

impl Module {
    /// The symbols that are not erased.
    pub fn symbols(&self) -> impl Iterator<Item = (GlobalId, &Global)> {
        self.globals.iter().filter(|(id, _)| !self.erased.contains(id))
    }

    /// Takes time in proportion to the number of symbols.
    pub fn labels(&self) -> FxHashMap<Label, GlobalId> {
        self.symbols().map(|(id, global)| (global.label, id)).collect()
    }

    /// Numbers a new node. The first call copies the table of nodes.
    pub fn add_node(&mut self, node: Node) -> NodeId {
        Arc::make_mut(&mut self.nodes).push(node)
    }

    /// Extends the bindings of these functions to the slots that passes added.
    pub fn bind_new_slots(&mut self, cx: &Context, functions: &[GlobalId]) {
        let labels = OnceLock::new();
        let extend = |&id: &GlobalId| {
            let Definition { body, bindings } = self.globals[id].definition()?;
            let new_globals = &body.global_slots().values()[bindings.globals.len()..];
            if new_globals.is_empty() && bindings.metadata.len() == body.metadata_slots().len() {
                return None;
            }
            let metadata = bindings.resolve_metadata(cx, &self.nodes, body).into_owned();
            let mut extended = Bindings { metadata, ..Bindings::clone(bindings) };
            for &facts in new_globals {
                let labels = labels.get_or_init(|| self.labels());
                let label = Label::Name(cx[facts].name.expect("an unbound slot has a name"));
                extended.globals.push(labels.get(&label).copied());
            }
            Some((id, Arc::new(extended)))
        };
        for (id, extended) in functions.par_iter().filter_map(extend).collect::<Vec<_>>() {
            self.globals[id].definition_mut().expect("it has bindings").bindings = extended;
        }
    }

    /// The symbols that a symbol mentions outside its body, with repeats.
    pub fn references(&self, cx: &Context, id: GlobalId) -> Vec<GlobalId> {
        let mut found = Vec::new();
        for constant in self.globals[id].constants() {
            cx.collect_symbols(constant, &mut found);
        }
        found
    }

    /// Nothing may refer to these any more but each other and debug information, where they
    /// become `poison`.
    pub fn erase_symbols(&mut self, cx: &Context, ids: &[GlobalId]) {
        self.forget_use_list_orders(ids);
        for &id in ids {
            let global = &mut self.globals[id];
            let void =
                FunctionType { result: Type::VOID, params: TypeList::new(), variadic: false };
            let signature = global.function().map(|function| function.signature);
            let signature = signature.unwrap_or_else(|| cx.intern(&SignatureData::plain(cx, void)));
            (global.kind, global.comdat) =
                (GlobalKind::Function(Function::declaration(signature)), None);
        }
        self.erased.extend(ids);
        // Older versions of LLVM allow no gaps.
        let kept = self.globals.iter_mut().filter(|(id, _)| !self.erased.contains(id));
        let unnamed = kept.filter(|(_, global)| global.label.name().is_none());
        for (number, (_, global)) in (0..).zip(unnamed) {
            global.label = Label::Number(number);
        }
    }

    /// Makes all code and data that mention a key mention its value instead. Both must have one
    /// pointer type, and no value may lead on to a third symbol. A symbol that replaces itself
    /// gets fresh facts. Numbered metadata is left alone.
    pub fn replace_symbols(&mut self, cx: &Context, replacements: &FxHashMap<GlobalId, GlobalId>) {
        self.forget_use_list_orders(&Vec::from_iter(replacements.keys().copied()));
        let with_facts = |(&old, &new): (&GlobalId, &GlobalId)| {
            assert_eq!(self.globals[old].pointer_type, self.globals[new].pointer_type);
            (old, (new, self.globals[new].facts(cx)))
        };
        let replacements: FxHashMap<_, _> = replacements.iter().map(with_facts).collect();
        Vec::from_iter(self.globals.values_mut()).into_par_iter().for_each(|global| {
            for constant in global.constants_mut() {
                *constant = cx.map_constant(*constant, &mut |part| match part.kind {
                    ConstKind::Global(old) => {
                        Some(cx.constant(part.ty, ConstKind::Global(replacements.get(&old)?.0)))
                    }
                    _ => None,
                });
            }
            if let Some(definition) = global.definition_mut() {
                definition.rebind(cx, &replacements);
            }
        });
    }

    fn forget_use_list_orders(&mut self, changed: &[GlobalId]) {
        if changed.is_empty() {
            return;
        }
        self.summary.clear();
        self.use_list_orders.clear();
        for definition in self.globals.values_mut().filter_map(Global::definition_mut) {
            if !definition.bindings.use_list_orders.is_empty() {
                let orders = &mut Arc::make_mut(&mut definition.bindings).use_list_orders;
                orders.retain(|order| matches!(order.subject, Value::Inst(_) | Value::Param(_)));
            }
        }
    }
}

impl Definition {
    fn rebind(&mut self, cx: &Context, replacements: &FxHashMap<GlobalId, (GlobalId, Facts)>) {
        if !self.bindings.globals.values().iter().flatten().any(|id| replacements.contains_key(id))
        {
            return;
        }
        let (body, bindings) = (Arc::make_mut(&mut self.body), Arc::make_mut(&mut self.bindings));
        // Passes take two slots for two symbols, so only the first slot of each may stay in use.
        let (mut first_slots, mut repeats) = (FxHashMap::default(), FxHashMap::default());
        for (index, id) in bindings.globals.values_mut().iter_mut().enumerate() {
            let (slot, Some(id)) = (GlobalSlot::from_index(index), id) else { continue };
            if let Some(&(new, facts)) = replacements.get(id) {
                *id = new;
                body.set_facts(slot, facts);
            }
            let first = *first_slots.entry(*id).or_insert(slot);
            if first != slot {
                repeats.insert(slot, first);
            }
        }
        if repeats.is_empty() {
            return;
        }
        body.code_hash = Default::default();
        for operand in &mut body.code.operands {
            if let Value::Const(constant) = operand {
                *constant = cx.map_constant(*constant, &mut |part| match part.kind {
                    ConstKind::Slot(slot) => {
                        Some(cx.constant(part.ty, ConstKind::Slot(*repeats.get(&slot)?)))
                    }
                    _ => None,
                });
            }
        }
    }
}

impl Global {
    /// Those outside its body.
    pub fn constants(&self) -> impl Iterator<Item = Const> {
        let constants = match &self.kind {
            GlobalKind::Function(it) => [it.prefix, it.prologue, it.personality],
            GlobalKind::Variable(it) => [it.initializer, None, None],
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(*target), None, None],
        };
        constants.into_iter().flatten()
    }

    fn constants_mut(&mut self) -> impl Iterator<Item = &mut Const> {
        let constants = match &mut self.kind {
            GlobalKind::Function(it) => {
                [it.prefix.as_mut(), it.prologue.as_mut(), it.personality.as_mut()]
            }
            GlobalKind::Variable(it) => [it.initializer.as_mut(), None, None],
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(target), None, None],
        };
        constants.into_iter().flatten()
    }
}

impl Context {
    /// Adds the symbols inside a constant that is not a body's.
    pub fn collect_symbols(&self, constant: Const, found: &mut Vec<GlobalId>) {
        self.walk_constant(constant, &mut |part| {
            if let ConstKind::Global(id) = part.kind {
                found.push(id);
            }
        });
    }
}
