//! Asks users' own queries and analyses.

use std::any::TypeId;
use std::marker::PhantomData;
use std::sync::Arc;

use pareir_db::{self as db, Version};
use pareir_ir::GlobalId;

use super::{Function, Module, Symbol};
use crate::query::{Answer, Question, downcast};
use crate::{Analysis, ModuleQuery, Query};

impl<'s> Module<'s> {
    /// The answer about the module. It is computed again only after an edit to what it read.
    pub fn ask<Q: ModuleQuery>(self, query: &Q) -> Arc<Q::Answer> {
        downcast(self.answer(self.module_question(query), None))
    }

    /// Each defined function with its answer, in the module's order.
    ///
    /// The call itself computes them, on all threads. After
    /// [`Session::replace_function`](crate::Session::replace_function) it takes time only for the
    /// functions whose answer can change, unless the answers came from disk all at once.
    pub fn ask_each<Q: Query>(
        self,
        query: &Q,
    ) -> impl Iterator<Item = (Function<'s>, Arc<Q::Answer>)> + use<'s, Q> {
        let question = self.function_question(query);
        self.prepare_answers(question);
        self.functions().map(move |function| {
            let answer = downcast(self.answer(question, Some(function.label())));
            (function, answer)
        })
    }
}

impl Symbol<'_> {
    /// The answer about this symbol, if it is a defined function. An asker then depends on the
    /// answer alone, and not on the function's code.
    pub fn ask<Q: Query>(self, query: &Q) -> Option<Arc<Q::Answer>> {
        self.defined_function()?;
        let module = self.module;
        Some(downcast(module.answer(module.function_question(query), Some(self.label()))))
    }
}

impl Function<'_> {
    /// The answer about this function. It is computed again only after an edit to what it read.
    pub fn ask<Q: Query>(&self, query: &Q) -> Arc<Q::Answer> {
        downcast(self.module.answer(self.module.function_question(query), Some(self.label())))
    }

    /// An analysis of your own. It is computed again only once the function has changed.
    pub fn analysis<A: Analysis>(&self) -> Arc<A> {
        let question = self.module.question(&PhantomData::<A>, || OfAnalysis::<A>(PhantomData));
        downcast(self.module.answer(question, Some(self.label())))
    }
}

struct OfAnalysis<A>(PhantomData<A>);

impl<A: Analysis> Question for OfAnalysis<A> {
    /// The input, the output and each pass have answers of their own. A result that depends on the
    /// body alone serves them all, so the database keeps it too.
    fn compute(&self, module: Module<'_>, function: Option<GlobalId>) -> Answer {
        let view = Function::new(module, function.expect("it is asked about functions"));
        let db = module.world.engine.database();
        let version = Version::new(&db, view.body);
        let cell = db::own_result(&db, version, view.label(), TypeId::of::<A>());
        cell.get().cloned().unwrap_or_else(|| {
            module.world.count_run(db::Query::OwnAnalysis, function);
            let result: Answer = Arc::new(A::compute(&view));
            if module.tracker.is_some_and(|tracker| tracker.has_read_only_code_of(view.label())) {
                _ = cell.set(result.clone());
            }
            result
        })
    }
}
