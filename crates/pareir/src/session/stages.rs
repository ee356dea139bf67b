//! Runs the part of a pipeline that starts at its first module pass.
//!
//! Such a pass decides anew after every edit, but the work on each function is a query. Each
//! request of a pass is a numbered stage with inputs of its own, which the next run finds again.

mod own_pass;
mod queries;
mod verify;

use std::sync::OnceLock;

use pareir_db as db;
use pareir_ir::{Context, GlobalId, Label, Module, Table};
use pareir_passes::{Driver, ModuleRemark};
use pareir_text::Scope;
use rustc_hash::FxHashMap;
use tracing::info_span;

use self::queries::Latest;
use super::Session;
use super::faults::{contain_panic, is_planted, panic_if_planted};
use crate::Error;
use crate::pipeline::Step;

/// The module that a pipeline with module passes made.
pub(super) struct Staged {
    pub(super) module: Module,
    pub(super) scope: OnceLock<Scope>,
    /// For questions about the result; made when first asked.
    pub(super) inputs: Table<GlobalId, OnceLock<db::Function>>,
    /// Each with the name of its pass.
    pub(super) remarks: Vec<(&'static str, ModuleRemark)>,
}

/// The position of a step in the pipeline, and of a request in that step.
type Stage = (usize, usize);

#[derive(Default)]
pub(super) struct StageInputs {
    functions: FxHashMap<(Stage, Label), db::Function>,
    rewrites: FxHashMap<(Stage, Label), db::Rewrite>,
}

impl Session {
    pub(super) fn run_stages(&mut self) -> Result<Staged, Error> {
        let (cx, pipeline) = (self.cx.clone(), self.pipeline.clone());
        let mut module = self.after_function_passes()?.into_owned();
        let functions = Vec::from_iter(module.definitions().map(|(id, _)| id));
        self.blame_function_passes(|| module.bind_new_slots(&cx, &functions))?;
        let mut driver = StageDriver {
            session: self,
            stage: (0, 0),
            pass: "",
            latest: Vec::new(),
            remarks: Vec::new(),
        };
        for (position, step) in pipeline.staged_steps().enumerate() {
            driver.session.check_cancelled()?;
            driver.stage = (position, 0);
            driver.pass = match step {
                Step::Pass(pass) => pass.name(),
                Step::Module(pass) => pass.name(),
                Step::Own(index) => pipeline.own_passes()[index].0.name(),
                Step::Verify => driver.pass,
            };
            let _span = info_span!("pass", name = driver.pass).entered();
            contain_panic(driver.pass, None, || driver.run_step(&cx, &mut module, step))??;
        }
        let inputs = module.globals.iter().map(|_| OnceLock::new()).collect();
        Ok(Staged { module, scope: OnceLock::new(), inputs, remarks: driver.remarks })
    }
}

struct StageDriver<'a> {
    session: &'a mut Session,
    stage: Stage,
    /// The pass that is running, or whose result is being verified.
    pass: &'static str,
    /// The input that each function had last in this run. It serves until the body changes, so
    /// that stages share what they ask about it.
    latest: Vec<Option<Latest>>,
    remarks: Vec<(&'static str, ModuleRemark)>,
}

impl StageDriver<'_> {
    fn run_step(&mut self, cx: &Context, module: &mut Module, step: Step) -> Result<(), Error> {
        let name = self.pass;
        match step {
            Step::Verify => return self.verify(module),
            Step::Own(index) => return self.run_own_pass(module, index),
            Step::Pass(pass) => <dyn Driver>::run_pass(self, module, pass),
            Step::Module(pass) => {
                panic_if_planted(name, "decision");
                let report = pass.run(cx, module, self);
                let counters = report.counters().iter();
                let counters = counters.map(|&(counter, count)| ((name, counter), count.into()));
                self.session.work().count(counters.collect());
                self.remarks.extend(report.remarks.into_iter().map(|remark| (name, remark)));
            }
        }
        if is_planted(name, "result") {
            let declared = module.symbols().filter(|(_, it)| !it.is_definition());
            module.erase_symbols(cx, &Vec::from_iter(declared.map(|(id, _)| id)));
        }
        Ok(())
    }
}
