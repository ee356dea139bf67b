//! How a module pass gets per-function work done, without knowing about threads or caches.

use std::any::{Any, TypeId};
use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use pareir_analysis::{Analyses, Overview};
use pareir_ir::{AttrSet, Body, Context, Global, GlobalId, Module};

use super::{BuiltInFunctionPass, is_hands_off};

/// What a decision needs to know about one body. It must depend on nothing else.
pub trait Summary: Any + Send + Sync {
    fn of(cx: &Context, body: &Body, analyses: &dyn Analyses) -> Self;
}

impl Summary for Overview {
    fn of(cx: &Context, body: &Body, _: &dyn Analyses) -> Self {
        Self::new(cx, body)
    }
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

    /// One for each definition in `of`. `summaries` gives them with their type.
    fn any_summaries(&self, module: &Module, kind: SummaryKind, of: &[GlobalId])
    -> Vec<AnySummary>;

    /// The body that each plan makes.
    fn apply(&self, module: &Module, plans: &[(GlobalId, Arc<dyn Plan>)]) -> Vec<Arc<Body>>;

    /// Runs `pass` on every function that the user did not exclude.
    fn run_pass(&self, module: &mut Module, pass: &BuiltInFunctionPass);

    /// Calls `work` with each number below `count`, in any order and on any thread.
    fn for_each(&self, count: usize, work: &(dyn Fn(usize) + Sync));
}

impl dyn Driver + '_ {
    /// False for symbols that the user excluded, and for `optnone` and `naked` functions.
    pub fn may_change(&self, module: &Module, id: GlobalId) -> bool {
        let (cx, global) = (self.context(), &module.globals[id]);
        let attributes = global.function().map_or(AttrSet::EMPTY, |it| cx[it.signature].function);
        !(self.is_skipped(global) || is_hands_off(cx, attributes))
    }

    /// One for each of these definitions.
    pub fn summaries<S: Summary>(&self, module: &Module, of: &[GlobalId]) -> Vec<Arc<S>> {
        let compute = |cx: &Context, body: &Body, analyses: &dyn Analyses| -> AnySummary {
            Arc::new(S::of(cx, body, analyses))
        };
        let summaries =
            self.any_summaries(module, SummaryKind { id: TypeId::of::<S>(), compute }, of);
        summaries
            .into_iter()
            .map(|it| it.downcast().expect("it is of the kind asked for"))
            .collect()
    }

    /// At most one plan for each function. A callee that a plan names and the module lacks is
    /// declared.
    pub fn rewrite(&self, module: &mut Module, plans: Vec<(GlobalId, Arc<dyn Plan>)>) {
        let bodies = self.apply(module, &plans);
        self.install(module, plans.iter().map(|&(id, _)| id).zip(bodies).collect());
    }

    pub fn install(&self, module: &mut Module, bodies: Vec<(GlobalId, Arc<Body>)>) {
        let changed: Vec<GlobalId> = bodies.iter().map(|&(id, _)| id).collect();
        module.install_bodies(self.context(), bodies);
        module.bind_new_slots(self.context(), &changed);
    }

    /// For pure work in the decision. Nothing is cached.
    pub fn parallel_map<'items, Item: Sync, Output: Send + Sync>(
        &self,
        items: &'items [Item],
        work: impl Fn(&'items Item) -> Output + Sync,
    ) -> Vec<Output> {
        let outputs: Vec<OnceLock<Output>> = items.iter().map(|_| OnceLock::new()).collect();
        self.for_each(items.len(), &|index| _ = outputs[index].set(work(&items[index])));
        outputs.into_iter().map(|it| it.into_inner().expect("every item was visited")).collect()
    }
}
