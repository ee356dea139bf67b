//! Takes each function through a run of built-in function passes.

use std::sync::Arc;

use pareir_cache::Product;
use pareir_db::{self as db, Database, Version};
use pareir_ir::{Body, Context, GlobalId, Module};
use pareir_passes::ModuleRemark;
use tracing::info_span;

use super::faults::{contain_panic, panic_if_planted};
use super::scheduler::Schedule;
use super::{PassRemark, Run};
use crate::Error;
use crate::pipeline::FunctionStep;
use crate::snapshot::Snapshot;

/// What a segment made of one function.
#[derive(Default)]
pub(crate) struct FunctionResult(Product);

impl FunctionResult {
    /// `None` if the body stayed as it was.
    pub(crate) fn body(&self) -> Option<&Arc<Body>> {
        self.0.body.as_ref()
    }

    /// With today's source locations. `id` is the function in `module`, which the segment of
    /// `steps` started from.
    pub(crate) fn remarks(
        &self,
        cx: &Context,
        module: &Module,
        id: GlobalId,
        steps: &[FunctionStep],
    ) -> Vec<PassRemark> {
        let global = &module.globals[id];
        let Some(definition) = global.definition().filter(|_| !self.0.remarks.is_empty()) else {
            return Vec::new();
        };
        // Passes only add slots, so the last body has those of all earlier ones.
        let last_body = self.body().unwrap_or(&definition.body);
        let metadata = definition.bindings.resolve_metadata(cx, &module.nodes, last_body);
        let remarks = self.0.remarks.iter().filter_map(|&(step, remark)| {
            let location = remark.location.map(|slot| metadata[slot]);
            let symbol = global.label;
            let remark = ModuleRemark { symbol, remark, location, callee: None, bytes: None };
            Some(PassRemark::BuiltIn(steps.get(step as usize)?.name(), remark))
        });
        remarks.collect()
    }
}

/// One function on its way through a segment.
struct Subject<'a> {
    db: &'a Database,
    snapshot: &'a Snapshot,
    id: GlobalId,
}

impl Run<'_> {
    /// Runs a segment on the whole module, and puts the new bodies in.
    pub(super) fn run_function_segment(
        &self,
        module: &mut Module,
        steps: &[FunctionStep],
    ) -> Result<(), Error> {
        let cx = &*self.engine.cx;
        let functions = Vec::from_iter(module.definitions().map(|(id, _)| id));
        let snapshot = Snapshot::new(std::mem::replace(module, Module::new(module.target)));
        let outcomes = self.run_on_functions(&snapshot, &functions, steps, false);
        *module = snapshot.module;

        let mut bodies = Vec::new();
        for (id, outcome) in functions.into_iter().zip(outcomes) {
            let result = outcome?;
            self.add_remarks(result.remarks(cx, module, id, steps));
            bodies.extend(result.0.body.map(|body| (id, body)));
        }
        install_results(cx, module, bodies, steps, true)
    }

    /// Runs a segment on some functions, and leaves the module as it is.
    pub(crate) fn run_on_functions(
        &self,
        snapshot: &Snapshot,
        functions: &[GlobalId],
        steps: &[FunctionStep],
        reports_progress: bool,
    ) -> Vec<Result<FunctionResult, Error>> {
        let _span = info_span!("pass", name = FunctionStep::names(steps)).entered();
        let cache_key = format!("{steps:?}");
        // Rewrites are numbered as they come, so they must come in the module's order.
        let schedule = Schedule { is_serial: self.bisection.is_some(), reports_progress };
        let run_one = |db: &Database, position: usize| {
            self.engine.check_cancelled()?;
            let subject = Subject { db, snapshot, id: functions[position] };
            if self.skips(&snapshot.module.globals[subject.id]) {
                return Ok(FunctionResult::default());
            }
            self.through_cache(&subject, steps, &cache_key).map(FunctionResult)
        };
        self.engine.for_each_function(&snapshot.module, functions, schedule, run_one)
    }

    fn through_cache(
        &self,
        subject: &Subject<'_>,
        steps: &[FunctionStep],
        cache_key: &str,
    ) -> Result<Product, Error> {
        let compute = || self.run_steps(subject, steps);
        let Some(pack) = &self.pack else { return compute() };
        let body = &subject.snapshot.definition(subject.id).body;
        let (product, is_hit) = pack.get_or_compute(&self.engine.cx, cache_key, body, compute)?;
        self.engine.work().count_cache_lookup(is_hit);
        Ok(product)
    }

    fn run_steps(&self, subject: &Subject<'_>, steps: &[FunctionStep]) -> Result<Product, Error> {
        let &Subject { db, snapshot, id } = subject;
        let label = snapshot.label(id);
        let function = Some((&*self.engine.cx, label));
        let original = Version::new(db, &snapshot.definition(id).body);

        let mut version = original;
        let mut remarks = Vec::new();
        // A body was verified when it was read, and needs it again only once a pass changed it.
        let mut unverified_pass = None;
        for (position, step) in (0..).zip(steps) {
            let name = step.name();
            let (next, new_remarks) = match step {
                FunctionStep::BuiltIn(pass) => contain_panic(name, function, || {
                    panic_if_planted(name, "run");
                    let result = db::run_pass(db, version, pass);
                    (result.version, &result.report.remarks[..])
                })?,
                FunctionStep::Verify => {
                    if let Some(pass) = unverified_pass.take() {
                        self.verify_body(db, &snapshot.module, id, version, pass)?;
                    }
                    continue;
                }
            };
            if next != version {
                if !self.allows(name, [label]) {
                    continue;
                }
                version = next;
                unverified_pass = Some(name);
            }
            remarks.extend(new_remarks.iter().map(|&remark| (position, remark)));
        }
        let body = (version != original).then(|| version.body(db).clone());
        Ok(Product { body, remarks })
    }
}

/// Puts the `bodies` that `steps` made into `module`. A module pass needs their new slots bound,
/// whereas the writers resolve them as they go.
pub(crate) fn install_results(
    cx: &Context,
    module: &mut Module,
    bodies: Vec<(GlobalId, Arc<Body>)>,
    steps: &[FunctionStep],
    binds_slots: bool,
) -> Result<(), Error> {
    // A fault that shows here cannot be traced to one of the passes.
    contain_panic(&FunctionStep::names(steps), None, || {
        let changed = Vec::from_iter(bodies.iter().map(|&(id, _)| id));
        module.install_bodies(cx, bodies);
        for module_step in steps.iter().filter_map(FunctionStep::module_step) {
            module.edit(cx, |editor| module_step(cx, editor));
        }
        if binds_slots {
            module.bind_new_slots(cx, &changed);
        }
    })
}
