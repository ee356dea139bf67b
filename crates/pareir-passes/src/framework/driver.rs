//! How a module pass gets per-function work done, without knowing about threads or caches.

use std::any::{Any, TypeId};
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, PoisonError};

use pareir_analysis::{Analyses, CallComponents, CallGraph};
use pareir_ir::{AttrSet, Body, Context, Global, GlobalId, Module, ModuleEditor};

use super::{BuiltInFunctionPass, ModuleAnalysis, is_hands_off};

/// What a decision needs to know about one body. It must depend on nothing else.
pub trait Summary: Any + Send + Sync {
    fn of(cx: &Context, body: &Body, analyses: &dyn Analyses) -> Self;
}

/// A change to one body. An equal plan for an equal body is not applied again, so a plan speaks
/// in the body's own ids and slots, and names new callees through [`Editor::declare_function`].
pub trait Plan: Comparable + Send + Sync {
    fn apply(&self, cx: &Context, body: &Body) -> Body;
}

/// Equality across types.
pub trait Comparable: Any {
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: Any + PartialEq> Comparable for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}

pub type AnySummary = Arc<dyn Any + Send + Sync>;

pub type PassMemory = Box<dyn Any + Send>;

/// A type of [`Summary`], as a value.
#[derive(Clone, Copy)]
pub struct SummaryKind {
    id: TypeId,
    pub compute: fn(&Context, &Body, &dyn Analyses) -> AnySummary,
}

impl PartialEq for SummaryKind {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for SummaryKind {}

impl Hash for SummaryKind {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

/// The engine, as a module pass sees it. Each answer is a query, so asking again costs little.
pub trait Driver: Sync {
    fn context(&self) -> &Context;

    /// Whether the user excluded this symbol.
    fn is_skipped(&self, symbol: &Global) -> bool;

    /// Whether the user wants no code outlined from this function.
    fn is_spared(&self, function: &Global) -> bool;

    /// Whether to carry out a decision about `symbols`. `--bisect-limit` can stop a pass after any
    /// decision, so the module must be valid after each one. A pass asks once for each, in an order
    /// that depends on the module alone.
    fn allows(&self, module: &Module, symbols: &mut dyn Iterator<Item = GlobalId>) -> bool;

    /// A summary of each definition in `of`. `summaries` gives them with their type.
    fn any_summaries(&self, module: &Module, kind: SummaryKind, of: &[GlobalId])
    -> Vec<AnySummary>;

    /// The body that each plan makes.
    fn apply(&self, module: &Module, plans: &[(GlobalId, Arc<dyn Plan>)]) -> Vec<Arc<Body>>;

    /// Runs `pass` on every function that the user did not exclude.
    fn run_pass(&self, module: &mut ModuleEditor, pass: &BuiltInFunctionPass);

    /// The strongly connected components of `graph`. Equal graphs share them.
    fn call_components(&self, graph: &Arc<CallGraph>) -> Arc<CallComponents>;

    /// Counts a run of `analysis` in the statistics.
    fn record(&self, analysis: ModuleAnalysis);

    /// Whether the pipeline may run again after an edit, so that it pays to prepare for that.
    fn runs_again(&self) -> bool;

    /// Keeps `memory` for this pass's next run, if there may be one. That run's result must not
    /// depend on it.
    fn remember(&self, memory: PassMemory);

    /// Takes what this pass kept in its last run. `recall` gives it with its type.
    fn take_memory(&self) -> Option<PassMemory>;

    /// Calls `work` with each number below `count`, in any order and on any thread.
    fn for_each(&self, count: usize, work: &(dyn Fn(usize) + Sync));
}

impl dyn Driver + '_ {
    /// False for symbols that the user excluded, and for `optnone` and `naked` functions.
    pub fn may_change(&self, module: &Module, id: GlobalId) -> bool {
        let cx = self.context();
        let global = &module.globals[id];
        let attributes =
            global.function().map_or(AttrSet::EMPTY, |function| cx[function.signature].function);
        !(self.is_skipped(global) || is_hands_off(cx, attributes))
    }

    /// A summary of each definition in `of`.
    pub fn summaries<S: Summary>(&self, module: &Module, of: &[GlobalId]) -> Vec<Arc<S>> {
        let compute = |cx: &Context, body: &Body, analyses: &dyn Analyses| -> AnySummary {
            Arc::new(S::of(cx, body, analyses))
        };
        let kind = SummaryKind { id: TypeId::of::<S>(), compute };
        let summaries = self.any_summaries(module, kind, of);
        summaries
            .into_iter()
            .map(|summary| summary.downcast().expect("it is of the kind asked for"))
            .collect()
    }

    /// Applies at most one plan to each function, and installs the new bodies. A callee that a plan
    /// names and the module lacks is declared.
    pub fn rewrite(&self, module: &mut ModuleEditor, plans: Vec<(GlobalId, Arc<dyn Plan>)>) {
        let bodies = self.apply(module, &plans);
        let functions = plans.iter().map(|&(id, _)| id);
        module.replace_bodies(functions.zip(bodies).collect());
    }

    /// Takes what this pass gave to [`Driver::remember`] in its last run.
    pub fn recall<Memory: Any>(&self) -> Option<Memory> {
        Some(*self.take_memory()?.downcast().ok()?)
    }

    /// Spreads pure work of a decision over the threads. Nothing is cached.
    pub fn parallel_map<'items, Item: Sync, Output: Send>(
        &self,
        items: &'items [Item],
        work: impl Fn(&'items Item) -> Output + Sync,
    ) -> Vec<Output> {
        self.collect(items.len(), |index| work(&items[index]))
    }

    /// Like [`Self::parallel_map`], for work that uses its item up or changes it.
    pub fn parallel_map_owned<Item: Send, Output: Send>(
        &self,
        items: Vec<Item>,
        work: impl Fn(Item) -> Output + Sync,
    ) -> Vec<Output> {
        let items = Vec::from_iter(items.into_iter().map(|item| Mutex::new(Some(item))));
        self.collect(items.len(), |index| {
            let item = items[index].lock().unwrap_or_else(PoisonError::into_inner).take();
            work(item.expect("an item is visited once"))
        })
    }

    fn collect<Output: Send>(
        &self,
        count: usize,
        work: impl Fn(usize) -> Output + Sync,
    ) -> Vec<Output> {
        let outputs = Vec::from_iter((0..count).map(|_| Mutex::new(None)));
        self.for_each(count, &|index| {
            let output = work(index);
            *outputs[index].lock().unwrap_or_else(PoisonError::into_inner) = Some(output);
        });
        let outputs = outputs.into_iter().map(|output| output.into_inner().ok().flatten());
        outputs.map(|output| output.expect("every item was visited")).collect()
    }
}
