//! Runs a user's pass. That of a function is a query, so it runs again only if what it read changed.

use std::sync::Arc;

use pareir_db::{self as db, Counters};
use pareir_ir::{AttrKind, Context, Global, GlobalId, Module, ModuleEditor};
use tracing::info_span;

use super::faults::contain_panic;
use super::module_segment::MemoryPlace;
use super::scheduler::{Schedule, body_of};
use super::verify::{invalid_after, invalid_body};
use super::{Engine, PassRemark, Run};
use crate::edit::{Change, ModuleChange, NewParts, forget_effects, install};
use crate::pipeline::{OwnCode, OwnPass};
use crate::query::{Answer, Answers, Question, World, downcast};
use crate::snapshot::Snapshot;
use crate::view::{self, Function};
use crate::{Edits, Error, ErrorKind, ModuleEdits, ModulePass, Pass, Remark};

/// The error is the pass's first mistake.
type Outcome = Result<Change, String>;

struct RunPass(Arc<dyn Pass>);

impl Question for RunPass {
    fn compute(&self, module: view::Module<'_>, function: Option<GlobalId>) -> Answer {
        module.world.count_run(db::Query::OwnPass, function);
        let function = Function::new(module, function.expect("it runs on functions"));
        let mut edits = Edits::new(&function);
        self.0.run(&function, &mut edits);
        let outcome: Outcome = edits.finish();
        if let Ok(change) = &outcome {
            count(module.world.engine, self.0.name(), &change.notes.counters);
        }
        Arc::new(outcome)
    }

    fn stored_name(&self) -> Option<String> {
        Some(format!("pass {} {}", self.0.name(), self.0.version()?))
    }

    fn encode(&self, world: World<'_>, id: Option<GlobalId>, answer: &Answer) -> Option<Vec<u8>> {
        answer.downcast_ref::<Outcome>()?.as_ref().ok()?.encode(world.cx(), world.body(id?)?)
    }

    fn decode(&self, world: World<'_>, id: Option<GlobalId>, bytes: &[u8]) -> Option<Answer> {
        Some(Arc::new(Outcome::Ok(Change::decode(world.cx(), world.body(id?)?, bytes)?)))
    }
}

impl Run<'_> {
    pub(super) fn run_own_pass(
        &self,
        module: &mut Module,
        pass: &OwnPass,
        memory: Option<MemoryPlace<'_>>,
    ) -> Result<(), Error> {
        let _span = info_span!("pass", name = pass.name()).entered();
        let kept = memory.and_then(|(memories, segment)| memories.take(segment)?.downcast().ok());
        let fresh = if self.bisection.is_some() { Answers::scratch } else { Answers::default };
        let mut answers: Box<Answers> = kept.unwrap_or_else(|| Box::new(fresh()));
        answers.note_new_module();

        let outcome = match &pass.code {
            OwnCode::Function(code) => self.run_own_function_pass(module, &answers, pass, code),
            OwnCode::Module(code) => self.run_own_module_pass(module, &answers, &**code),
        };
        answers.save();
        if let Some((memories, segment)) = memory {
            memories.keep(segment, answers);
        }
        outcome
    }

    /// Lends `module` to `look` as a world.
    fn with_world<T>(
        &self,
        module: &mut Module,
        answers: &Answers,
        look: impl FnOnce(World<'_>) -> T,
    ) -> T {
        let snapshot = Snapshot::new(std::mem::replace(module, Module::new(module.target)));
        let found = look(World::new(self.engine, &snapshot, answers));
        *module = snapshot.module;
        found
    }

    fn run_own_function_pass(
        &self,
        module: &mut Module,
        answers: &Answers,
        pass: &OwnPass,
        code: &Arc<dyn Pass>,
    ) -> Result<(), Error> {
        let cx = &*self.engine.cx;
        let name = code.name();
        let is_required = code.is_required();
        let is_wanted = |&id: &GlobalId| {
            let function = &module.globals[id];
            self.excuse(function).is_none()
                && (is_required || !has(cx, function, AttrKind::OptNone))
        };
        let functions = Vec::from_iter(module.definitions().map(|(id, _)| id).filter(is_wanted));
        let outcomes = self.with_world(module, answers, |world| {
            let question = view::Module::new(world).question(pass, || RunPass(code.clone()));
            let run_one = |_: &db::Database, position: usize| {
                self.engine.check_cancelled()?;
                let label = world.global(functions[position]).label;
                let ask = || downcast(view::Module::new(world).answer(question, Some(label)));
                contain_panic::<Arc<Outcome>>(name, Some((cx, label)), ask)
            };
            self.engine.for_each_function(world.module(), &functions, Schedule::default(), run_one)
        });

        let mut changes = Vec::new();
        for (&id, outcome) in functions.iter().zip(&outcomes) {
            let outcome = outcome.as_ref().map_err(Error::clone)?;
            let change = Result::as_ref(outcome)
                .map_err(|cause| invalid_after(cx, module, id, name, cause))?;
            let is_changed = change.body.as_ref().is_some_and(|body| body != body_of(module, id));
            if is_changed && !self.allows(name, [module.globals[id].label]) {
                continue;
            }
            self.add_remarks_on_code(module, id, name, change);
            changes.extend(is_changed.then_some((id, change)));
        }
        self.edit(module, name, |editor| install(cx, editor, &changes))?;
        let adds_effects = code.adds_effects() && !changes.is_empty();
        report_first_fault(cx, module, name, changes)?;
        if adds_effects {
            module.edit(cx, |editor| forget_effects(cx, editor));
        }
        Ok(())
    }

    fn run_own_module_pass(
        &self,
        module: &mut Module,
        answers: &Answers,
        code: &dyn ModulePass,
    ) -> Result<(), Error> {
        let cx = &*self.engine.cx;
        let name = code.name();
        let change: Result<ModuleChange, String> = self.with_world(module, answers, |world| {
            world.count_run(db::Query::OwnPass, None);
            let view = view::Module::new(world);
            let new_parts = NewParts::default();
            let excuse = |symbol: &Global| self.excuse(symbol);
            let mut edits = ModuleEdits::new(view, &new_parts, &excuse);
            contain_panic(name, None, || code.run(view, &mut edits)).map(|()| edits.finish())
        })?;
        let change = change.map_err(|cause| {
            Error::new(ErrorKind::Pass, format!("`{name}` made a mistake: {cause}"))
        })?;
        let labels = change.labels(module);
        let adds_effects = code.adds_effects() && !labels.is_empty();
        if !labels.is_empty() && !self.allows(name, labels) {
            return Ok(());
        }

        let input = module.clone();
        self.edit(module, name, |editor| change.add_code(cx, editor))?;
        report_first_fault(
            cx,
            module,
            name,
            change.functions.iter().map(|(id, edit)| (*id, edit)),
        )?;
        count(self.engine, name, &change.notes.counters);
        for (id, function) in &change.functions {
            count(self.engine, name, &function.notes.counters);
            self.add_remarks_on_code(module, *id, name, function);
        }
        self.add_remarks(change.remarked.iter().zip(&change.notes.remarks).map(|(&id, remark)| {
            PassRemark::Own(Box::new(Remark::of_own_pass(cx, module, id, name, remark)))
        }));
        self.edit(module, name, |editor| change.change_symbols(cx, editor))?;
        if adds_effects {
            module.edit(cx, |editor| forget_effects(cx, editor));
        }
        self.verify_changes(&input, module, name)
    }

    /// Why no pass of a user's may change `symbol`.
    fn excuse(&self, symbol: &Global) -> Option<&'static str> {
        if self.skips(symbol) {
            return Some("the pipeline skips it");
        }
        has(&self.engine.cx, symbol, AttrKind::Naked).then_some("it is `naked`")
    }

    /// The error of `work` is a symbol, and the mistake that `pass` made with it.
    fn edit(
        &self,
        module: &mut Module,
        pass: &str,
        work: impl FnOnce(&mut ModuleEditor<'_>) -> Result<(), (GlobalId, String)>,
    ) -> Result<(), Error> {
        let cx = &*self.engine.cx;
        let outcome = contain_panic(pass, None, || module.edit(cx, work))?;
        outcome.map_err(|(id, cause)| invalid_after(cx, module, id, pass, &cause))
    }

    fn add_remarks_on_code(
        &self,
        module: &Module,
        id: GlobalId,
        pass: &'static str,
        change: &Change,
    ) {
        let cx = &*self.engine.cx;
        let spell =
            |remark| PassRemark::Own(Box::new(Remark::of_own_pass(cx, module, id, pass, remark)));
        self.add_remarks(change.notes.remarks.iter().map(spell));
    }
}

fn has(cx: &Context, symbol: &Global, attribute: AttrKind) -> bool {
    symbol.function().is_some_and(|function| cx[function.signature].function.has(cx, attribute))
}

fn count(engine: &Engine, pass: &'static str, counters: &[(&'static str, u64)]) {
    if !counters.is_empty() {
        let named = counters.iter().map(|&(counter, amount)| ((pass, counter), amount));
        engine.work().count(Counters::from_iter(named));
    }
}

/// `changes` are in `module`, which is what makes their code printable.
fn report_first_fault<'c>(
    cx: &Context,
    module: &Module,
    pass: &str,
    changes: impl IntoIterator<Item = (GlobalId, &'c Change)>,
) -> Result<(), Error> {
    let mut faults =
        changes.into_iter().filter_map(|(id, change)| Some((id, change.fault.as_ref()?)));
    let Some((id, fault)) = faults.next() else { return Ok(()) };
    let function = Some((cx, module.globals[id].label));
    Err(contain_panic(pass, function, || {
        invalid_body(cx, module, id, body_of(module, id), fault, pass)
    })?)
}
