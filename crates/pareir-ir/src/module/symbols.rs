//! The symbols of a module, and what refers to them.

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::{
    Bindings, Const, ConstKind, Context, Definition, Facts, Global, GlobalId, GlobalKind, Id,
    Label, Module, Table,
};

/// Fewer are not worth waking another thread.
const SYMBOLS_PER_JOB: usize = 256;

impl Module {
    /// The symbols that are not erased.
    pub fn symbols(&self) -> impl Iterator<Item = (GlobalId, &Global)> {
        self.globals.iter().filter(|(id, _)| !self.erased.contains(id))
    }

    /// The symbol that each label names. Takes time in proportion to the number of symbols.
    pub fn labels(&self) -> FxHashMap<Label, GlobalId> {
        self.symbols().map(|(id, global)| (global.label, id)).collect()
    }

    /// The facts of every symbol, erased or not.
    pub fn all_facts(&self, cx: &Context) -> Table<GlobalId, Facts> {
        Vec::from_par_iter(self.par_ids().map(|id| self.globals[id].facts(cx))).into()
    }

    /// The id of every symbol, erased or not, for light work on all threads.
    pub fn par_ids(&self) -> impl IndexedParallelIterator<Item = GlobalId> + use<> {
        let indices = (0..self.globals.len()).into_par_iter();
        indices.with_min_len(SYMBOLS_PER_JOB).map(GlobalId::from_index)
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
        let new_bindings: Vec<_> = functions.par_iter().filter_map(extend).collect();
        for (id, extended) in new_bindings {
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
}

impl Global {
    /// The constants that the symbol holds outside a body.
    pub fn constants(&self) -> impl Iterator<Item = Const> {
        let constants = match &self.kind {
            GlobalKind::Function(function) => {
                [function.prefix, function.prologue, function.personality]
            }
            GlobalKind::Variable(variable) => [variable.initializer, None, None],
            GlobalKind::Alias(target) | GlobalKind::IFunc(target) => [Some(*target), None, None],
        };
        constants.into_iter().flatten()
    }

    pub fn constants_mut(&mut self) -> impl Iterator<Item = &mut Const> {
        let constants = match &mut self.kind {
            GlobalKind::Function(function) => [
                function.prefix.as_mut(),
                function.prologue.as_mut(),
                function.personality.as_mut(),
            ],
            GlobalKind::Variable(variable) => [variable.initializer.as_mut(), None, None],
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
