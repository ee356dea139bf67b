//! Runs a module pass, and answers its requests with queries.

use std::sync::Arc;

use pareir_analysis::{CallComponents, CallGraph};
use pareir_db::{self as db, CallShape, Counters, Database, Query};
use pareir_ir::{Body, Context, Global, GlobalId, Module, ModuleEditor};
use pareir_passes::{
    AnySummary, BuiltInFunctionPass, BuiltInModulePass, Driver, ModuleAnalysis, PassMemory, Plan,
    SummaryKind,
};
use tracing::info_span;

use super::faults::{abandon_pass, contain_panic, panic_if_planted};
use super::scheduler::{Schedule, body_of, start_in_order};
use super::{Memories, PassRemark, Run};
use crate::Error;
use crate::pipeline::FunctionStep;

impl Run<'_> {
    pub(super) fn run_module_pass(
        &self,
        module: &mut Module,
        pass: &BuiltInModulePass,
        memory: Option<MemoryPlace<'_>>,
    ) -> Result<(), Error> {
        let cx = &*self.engine.cx;
        let name = pass.name();
        let _span = info_span!("pass", name).entered();
        let driver = &PassDriver { run: self, pass: name, memory };
        let report = contain_panic(name, None, || {
            panic_if_planted(name, "decision");
            module.edit(cx, |editor| pass.run(cx, editor, driver))
        })?;

        let counters = report.counters().iter();
        let counters = counters.map(|&(counter, count)| ((name, counter), u64::from(count)));
        self.engine.work().count(Counters::from_iter(counters));
        self.add_remarks(
            report.remarks.into_iter().map(|remark| PassRemark::BuiltIn(name, remark)),
        );
        Ok(())
    }

    /// Lets `work` use the engine as the module pass `pass`. A panic in it becomes an error.
    pub(crate) fn with_driver<T>(
        &self,
        pass: &'static str,
        work: impl FnOnce(&dyn Driver) -> T,
    ) -> Result<T, Error> {
        contain_panic(pass, None, || work(&PassDriver { run: self, pass, memory: None }))
    }
}

struct PassDriver<'a> {
    run: &'a Run<'a>,
    pass: &'static str,
    /// `None` if the pass will not run again.
    memory: Option<MemoryPlace<'a>>,
}

/// The memories of a pipeline, and the position of one of its segments.
pub(super) type MemoryPlace<'a> = (&'a Memories, usize);

impl PassDriver<'_> {
    /// Calls `ask` with the position and the body of each of `functions`. If that panics, the pass
    /// ends with an error that names the first such function.
    fn query<Answer: Send + Sync>(
        &self,
        module: &Module,
        functions: &[GlobalId],
        ask: impl Fn(&Database, usize, &Arc<Body>) -> Answer + Sync,
    ) -> Vec<Answer> {
        let engine = self.run.engine;
        let ask_one = |db: &Database, position: usize| {
            let global = &module.globals[functions[position]];
            let body = body_of(module, functions[position]);
            contain_panic(self.pass, Some((&engine.cx, global.label)), || ask(db, position, body))
        };
        let answers = engine.for_each_function(module, functions, Schedule::default(), ask_one);
        answers
            .into_iter()
            .map(|answer| answer.unwrap_or_else(|error| abandon_pass(error)))
            .collect()
    }
}

impl Driver for PassDriver<'_> {
    fn context(&self) -> &Context {
        &self.run.engine.cx
    }

    fn is_skipped(&self, symbol: &Global) -> bool {
        self.run.skips(symbol)
    }

    fn is_spared(&self, function: &Global) -> bool {
        self.run.pipeline.spares(self.context(), function)
    }

    fn allows(&self, module: &Module, symbols: &mut dyn Iterator<Item = GlobalId>) -> bool {
        self.run.allows(self.pass, symbols.map(|id| module.globals[id].label))
    }

    fn any_summaries(
        &self,
        module: &Module,
        kind: SummaryKind,
        of: &[GlobalId],
    ) -> Vec<AnySummary> {
        let latest = self.run.summaries();
        let known = Vec::from_iter(of.iter().map(|&id| latest.get(kind, id, body_of(module, id))));
        drop(latest);

        let missing = of.iter().zip(&known).filter(|(_, summary)| summary.is_none());
        let missing = Vec::from_iter(missing.map(|(&id, _)| id));
        let answers = self.query(module, &missing, |db, _, body| {
            panic_if_planted(self.pass, "summary");
            db::summary(db, body, kind)
        });
        let mut latest = self.run.summaries();
        for (&id, answer) in missing.iter().zip(&answers) {
            latest.insert(kind, id, body_of(module, id).clone(), answer.clone());
        }

        let mut answers = answers.into_iter();
        known.into_iter().filter_map(|summary| summary.or_else(|| answers.next())).collect()
    }

    fn apply(&self, module: &Module, plans: &[(GlobalId, Arc<dyn Plan>)]) -> Vec<Arc<Body>> {
        let functions = Vec::from_iter(plans.iter().map(|&(id, _)| id));
        self.query(module, &functions, |db, position, body| {
            panic_if_planted(self.pass, "rewrite");
            let (_, plan) = &plans[position];
            db::rewritten(db, body, plan)
        })
    }

    fn run_pass(&self, module: &mut ModuleEditor, pass: &BuiltInFunctionPass) {
        let steps = [FunctionStep::BuiltIn(pass.clone())];
        let run_segment = |module: &mut Module| self.run.run_function_segment(module, &steps);
        if let Err(error) = module.run_function_passes(run_segment) {
            abandon_pass(error);
        }
    }

    fn call_components(&self, graph: &Arc<CallGraph>) -> Arc<CallComponents> {
        let engine = self.run.engine;
        let db = engine.database();
        let components = db::call_components(&db, CallShape::new(&db, graph)).clone();
        engine.work().module_executions += db.take_executions();
        components
    }

    fn record(&self, analysis: ModuleAnalysis) {
        let query = match analysis {
            ModuleAnalysis::CallGraph => Query::CallGraph,
            ModuleAnalysis::Usage => Query::Usage,
            ModuleAnalysis::Pinned => Query::Pinned,
            ModuleAnalysis::Profile => Query::Profile,
        };
        self.run.engine.work().module_executions.record(query);
    }

    fn runs_again(&self) -> bool {
        self.memory.is_some()
    }

    fn remember(&self, memory: PassMemory) {
        if let Some((memories, segment)) = self.memory {
            memories.keep(segment, memory);
        }
    }

    fn take_memory(&self) -> Option<PassMemory> {
        self.memory.and_then(|(memories, segment)| memories.take(segment))
    }

    fn for_each(&self, count: usize, work: &(dyn Fn(usize) + Sync)) {
        start_in_order(count, work);
    }
}
