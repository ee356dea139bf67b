//! The analyses of a whole module, as a module pass asks for them.

use std::sync::Arc;

use pareir_analysis::{self as analysis, Analyses, CallGraph, Overview, Overviews, Usage};
use pareir_ir::{Body, Context, GlobalId, Module, SymbolChange, Table};
use rustc_hash::FxHashSet;

use super::{Driver, Summary};

/// An analysis that reads every symbol, and so runs whenever a pass asks for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleAnalysis {
    CallGraph,
    Usage,
    Pinned,
    Profile,
}

impl Summary for Overview {
    fn of(cx: &Context, body: &Body, _: &dyn Analyses) -> Self {
        Self::new(cx, body)
    }
}

impl dyn Driver + '_ {
    /// Takes one query for each function. A pass asks once, and then updates the answer.
    pub fn overviews(&self, module: &Module) -> Overviews {
        let functions = Vec::from_iter(module.definitions().map(|(id, _)| id));
        let mut overviews = Overviews::default();
        self.ask_overviews(module, &mut overviews, &functions);
        overviews
    }

    /// Asks again about the functions in `changes`, the part of the editor's log that was written
    /// since `overviews` were true.
    pub fn update_overviews(
        &self,
        module: &Module,
        overviews: &mut Overviews,
        changes: &[SymbolChange],
    ) {
        let mut functions = Vec::from_iter(changes.iter().map(|change| change.symbol()));
        functions.retain(|&id| module.globals[id].definition().is_some());
        functions.sort_unstable();
        functions.dedup();
        self.ask_overviews(module, overviews, &functions);
    }

    fn ask_overviews(&self, module: &Module, overviews: &mut Overviews, functions: &[GlobalId]) {
        for (&id, overview) in functions.iter().zip(self.summaries(module, functions)) {
            overviews.insert(id, overview);
        }
    }

    /// [`Driver::call_components`] gives the graph's strongly connected components.
    pub fn call_graph(&self, module: &Module, overviews: &Overviews) -> Arc<CallGraph> {
        self.record(ModuleAnalysis::CallGraph);
        Arc::new(CallGraph::new(self.context(), module, overviews))
    }

    /// How each symbol is used. A use is frozen if the pass may not change the user.
    pub fn usage(&self, module: &Module, overviews: &Overviews) -> Table<GlobalId, Usage> {
        self.record(ModuleAnalysis::Usage);
        let is_symbol_frozen = |id: GlobalId| self.is_skipped(&module.globals[id]);
        let is_body_frozen = |id: GlobalId| !self.may_change(module, id);
        analysis::symbol_usage(self.context(), module, overviews, is_symbol_frozen, is_body_frozen)
    }

    /// The symbols that must stay as they are, under their own name.
    pub fn pinned_symbols(&self, module: &Module, overviews: &Overviews) -> FxHashSet<GlobalId> {
        self.record(ModuleAnalysis::Pinned);
        analysis::pinned_symbols(self.context(), module, overviews)
    }

    /// The functions in which a new call would cost too much time.
    pub fn hot_functions(&self, module: &Module) -> FxHashSet<GlobalId> {
        self.record(ModuleAnalysis::Profile);
        analysis::hot_functions(self.context(), module)
    }
}
