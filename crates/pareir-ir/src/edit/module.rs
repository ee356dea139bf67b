//! Changes the symbols of a module.
//!
//! Every body holds a copy of the [`Facts`](crate::Facts) of each symbol that it uses, so a change
//! to one symbol concerns all of its users. Finding them takes a sweep over every slot of the
//! module. An operation therefore only notes that facts are outdated, and one sweep updates them
//! all: in [`ModuleEditor::refresh_facts`], or at the end of [`Module::edit`].

mod bodies;
mod facts;
mod locations;
mod replace;

use std::ops::Deref;
use std::sync::Arc;

use rayon::prelude::*;

use crate::{
    Align, AttrSet, ComdatKind, ConstKind, Context, Function, Global, GlobalId, GlobalKind, Label,
    Metadata, Module, Name, Node, NodeId, Signature, SignatureData, Target, UnnamedAddr,
};

/// The only way in which a pass changes symbols. It reads as the [`Module`] that it edits.
pub struct ModuleEditor<'m> {
    cx: &'m Context,
    module: &'m mut Module,
    /// The symbols whose facts may have changed since the last sweep, with repeats.
    outdated: Vec<GlobalId>,
    log: Vec<SymbolChange>,
}

/// An entry in the log of a [`ModuleEditor`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolChange {
    Added(GlobalId),
    /// The symbol's declaration, initializer, body or bindings changed.
    Changed(GlobalId),
    Removed(GlobalId),
}

impl SymbolChange {
    pub fn symbol(self) -> GlobalId {
        let (Self::Added(id) | Self::Changed(id) | Self::Removed(id)) = self;
        id
    }
}

impl Module {
    /// Lets `work` change the symbols. Afterwards the facts in every body are up to date.
    pub fn edit<T>(&mut self, cx: &Context, work: impl FnOnce(&mut ModuleEditor) -> T) -> T {
        let mut editor = ModuleEditor { cx, module: self, outdated: Vec::new(), log: Vec::new() };
        let answer = work(&mut editor);
        editor.refresh_facts();
        answer
    }
}

impl Deref for ModuleEditor<'_> {
    type Target = Module;

    fn deref(&self) -> &Module {
        self.module
    }
}

impl ModuleEditor<'_> {
    /// All that this editor has done to symbols, oldest first. A symbol can appear several times.
    pub fn changes(&self) -> &[SymbolChange] {
        &self.log
    }

    /// No symbol may have the function's label yet. Its body gets the facts of the new symbol.
    pub fn add_function(&mut self, mut function: Global) -> GlobalId {
        let facts = function.facts(self.cx);
        if let Some(definition) = function.definition_mut() {
            definition.set_own_facts(facts);
        }
        self.add_symbol(function)
    }

    /// Adds a symbol that has no body. None may have its label yet.
    pub fn add_symbol(&mut self, symbol: Global) -> GlobalId {
        let id = self.module.globals.alloc(symbol);
        self.log.push(SymbolChange::Added(id));
        id
    }

    /// No comdat may have `name` yet.
    pub fn add_comdat(&mut self, name: Name, kind: ComdatKind) {
        self.module.comdats.push((name, kind));
    }

    /// Numbers a new metadata node.
    pub fn add_node(&mut self, node: Node) -> NodeId {
        Arc::make_mut(&mut self.module.nodes).push(node)
    }

    /// Gives a numbered node other fields. The first call copies the table of nodes.
    pub fn replace_node(&mut self, id: NodeId, node: Node) {
        Arc::make_mut(&mut self.module.nodes).replace(id, node);
    }

    /// Gives each of `functions` the function attributes that `change` makes of its present ones.
    pub fn set_attributes(
        &mut self,
        functions: &[GlobalId],
        change: impl Fn(AttrSet) -> AttrSet + Sync,
    ) {
        let cx = self.cx;
        let new_signature = |&id: &GlobalId| {
            let function = self.globals[id].function().expect("the symbol is a function");
            let old = &cx[function.signature];
            cx.intern(&SignatureData { function: change(old.function), ..old.clone() })
        };
        let signatures: Vec<Signature> = functions.par_iter().map(new_signature).collect();
        self.module.forget_stale_records(cx, functions);
        for (&id, signature) in functions.iter().zip(signatures) {
            self.set_signature(id, signature);
        }
    }

    /// Changes the attributes of a function, its result and its parameters. Type and convention
    /// must stay, so that every call site stays valid. For others, add a function and call that.
    pub fn set_signature(&mut self, id: GlobalId, signature: Signature) {
        let cx = self.cx;
        let function = self.function_to_change(id);
        let old = &cx[function.signature];
        let new = &cx[signature];
        assert!(old.ty == new.ty && old.convention == new.convention, "call sites would not fit");
        function.signature = signature;
        self.module.summary.clear();
    }

    /// Changes a function's type or convention. Its body and all calls must fit by the end of the
    /// edit. With typed pointers the type must stay, since it is part of the address's type.
    pub fn change_prototype(&mut self, id: GlobalId, signature: Signature) {
        let ty = self.cx[signature].ty;
        let has_typed_pointers = self.cx[self.target].typed_pointers;
        let global = self.symbol_to_change(id);
        assert!(!has_typed_pointers || global.value_type == ty, "the address would not fit");
        global.value_type = ty;
        global.function_mut().expect("the symbol is a function").signature = signature;
        self.module.summary.clear();
    }

    /// Nothing may write to the variable by the end of the edit.
    pub fn make_constant(&mut self, id: GlobalId) {
        let GlobalKind::Variable(variable) = &mut self.symbol_to_change(id).kind else {
            panic!("the symbol is not a variable")
        };
        variable.constant = true;
        self.module.summary.clear();
    }

    pub fn make_address_unnamed(&mut self, id: GlobalId, scope: UnnamedAddr) {
        self.symbol_to_change(id).unnamed_addr = Some(scope);
        self.module.summary.clear();
    }

    /// Makes the symbol's alignment at least `align`.
    pub fn raise_alignment(&mut self, id: GlobalId, align: Option<Align>) {
        if align > self.globals[id].align {
            self.symbol_to_change(id).align = align;
        }
    }

    /// Makes the function's preferred alignment at least `align`.
    pub fn raise_preferred_alignment(&mut self, id: GlobalId, align: Option<Align>) {
        let function = self.function_to_change(id);
        function.preferred_align = function.preferred_align.max(align);
    }

    /// Drops `unnamed_addr`, so that no other symbol may be given the same address.
    pub fn make_address_significant(&mut self, id: GlobalId) {
        self.symbol_to_change(id).unnamed_addr = None;
    }

    /// Makes a definition local, with the properties that every local has.
    pub fn make_internal(&mut self, id: GlobalId) {
        self.module.summary.clear();
        self.symbol_to_change(id).make_local(crate::Linkage::Internal);
    }

    /// Drops the metadata of one kind, such as `dbg`, from the symbol.
    pub fn remove_attachment(&mut self, id: GlobalId, kind: &[u8]) {
        let cx = self.cx;
        let global = self.symbol_to_change(id);
        let others = global.attachments.iter().filter(|&&(other, _)| &cx[other] != kind);
        global.attachments = others.copied().collect();
    }

    /// Gives the symbol `node` as its only metadata of one kind.
    pub fn set_attachment(&mut self, id: GlobalId, kind: &[u8], node: Metadata) {
        self.remove_attachment(id, kind);
        let attachments = &mut self.module.globals[id].attachments;
        *attachments = [&[(self.cx.name(kind), node)], &attachments[..]].concat().into();
    }

    /// No symbol may have `label` yet, and nothing may name this one in a string.
    pub fn rename(&mut self, id: GlobalId, label: Label) {
        self.module.summary.clear();
        self.symbol_to_change(id).label = label;
    }

    /// The function's body must have no landing pad by the end of the edit.
    pub fn remove_personality(&mut self, id: GlobalId) {
        self.function_to_change(id).personality = None;
    }

    /// Turns a symbol into another name for `target`. It loses what an alias cannot have.
    pub fn make_alias(&mut self, id: GlobalId, target: GlobalId) {
        let pointer_type = self.globals[target].pointer_type;
        let address = self.cx.constant(pointer_type, ConstKind::Global(target));
        let global = self.symbol_to_change(id);
        global.kind = GlobalKind::Alias(address);
        global.section = None;
        global.comdat = None;
        global.align = None;
        global.attachments = Box::default();
    }

    /// `target` must lay types out as the present one does.
    pub fn set_target(&mut self, target: Target) {
        self.module.target = target;
    }

    /// Takes the flag named `key` out of `llvm.module.flags`.
    pub fn remove_flag(&mut self, key: &[u8]) {
        let cx = self.cx;
        let Module { named_metadata, nodes, .. } = &mut *self.module;
        let key_of = |flag| nodes.get(cx, flag)?.operands().nth(1)?.as_bytes(cx);
        for (name, flags) in named_metadata {
            if &cx[*name] == b"llvm.module.flags" {
                flags.retain(|&flag| key_of(flag) != Some(key));
            }
        }
    }

    /// Logs a change to the symbol, and notes that its facts are outdated. The caller must keep the
    /// symbol valid, which the other methods see to themselves.
    pub fn symbol_to_change(&mut self, id: GlobalId) -> &mut Global {
        self.log.push(SymbolChange::Changed(id));
        self.outdated.push(id);
        &mut self.module.globals[id]
    }

    fn function_to_change(&mut self, id: GlobalId) -> &mut Function {
        self.symbol_to_change(id).function_mut().expect("the symbol is a function")
    }

    /// Calls `update` on every symbol, in parallel, and logs those for which it returns true.
    fn update_symbols(&mut self, update: impl Fn(GlobalId, &mut Global) -> bool + Sync) {
        let symbols = Vec::from_iter(self.module.globals.iter_mut());
        let log_entry = |(id, global)| update(id, global).then_some(SymbolChange::Changed(id));
        self.log.par_extend(symbols.into_par_iter().filter_map(log_entry));
    }
}
