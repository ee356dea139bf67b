//! Takes constant and unused parameters and results out of the functions whose calls are all known.
//!
//! ```text
//! define internal i32 @f(ptr %p, i32 %k, i32 %unused) {        define internal void @f(ptr %p) {
//!   store i32 %k, ptr %p                                         store i32 7, ptr %p
//!   ret i32 0                                             =>     ret void
//! }                                                            }
//! %r = call i32 @f(ptr %q, i32 7, i32 %x)                      call void @f(ptr %q)
//! ret i32 %r                                                   ret i32 0
//! ```

mod constants;
mod flows;
mod needs;
mod rewrite;
mod trim;

use pareir_ir::{Const, Context, GlobalId, Module, ModuleEditor, Type};

use self::flows::{Port, Ports, Program};
use crate::framework::Build;
use crate::utils::closed_functions::closed_functions;
use crate::{Driver, ModulePass, ModuleReport, PassInfo, Remark};

pub(crate) const INFO: PassInfo = PassInfo {
    name: "propagate-arguments",
    aliases: &[],
    description: "Remove constant and unused parameters and results of local functions",
    options: &[],
    build: Build::Module(|_| Box::new(PropagateArguments)),
};

/// What becomes of a parameter or a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fate {
    Kept,
    Unused,
    /// It always has this value, a constant of the module.
    Constant(Const),
}

struct PropagateArguments;

impl ModulePass for PropagateArguments {
    fn run(&self, cx: &Context, module: &mut ModuleEditor, driver: &dyn Driver) -> ModuleReport {
        let mut report = ModuleReport::default();
        let closed = candidates(cx, module, driver, &mut report);
        let mut program = Program::new(cx, module, driver, &closed);
        let mut decisions = decide(&program, &closed);

        // A function that stays as it is still needs its arguments, and its attributes may count
        // on passing them on. So its neighbours are decided anew.
        let changing = decisions.iter().map(|&(id, _)| id);
        let (allowed, denied): (Vec<_>, Vec<_>) =
            changing.partition(|&id| driver.allows(module, &mut [id].into_iter()));
        if !denied.is_empty() {
            denied.into_iter().for_each(|id| program.open(id));
            decisions = decide(&program, &allowed);
        }

        for (id, fates) in &decisions {
            note(&mut report, module, *id, fates);
        }
        let edits = rewrite::prepare(&program, &decisions);
        edits.apply(cx, module, driver);
        report
    }
}

fn candidates(
    cx: &Context,
    module: &Module,
    driver: &dyn Driver,
    report: &mut ModuleReport,
) -> Vec<GlobalId> {
    let overviews = driver.overviews(module);
    let usage = driver.usage(module, &overviews);
    let pinned = driver.pinned_symbols(module, &overviews);
    let mut closed = Vec::new();
    for (id, closure) in closed_functions(cx, module, driver, &usage, &pinned) {
        let ty = cx.function_type(module.globals[id].value_type).expect("it is a function");
        let reason = match closure {
            _ if ty.params.is_empty() && ty.result == Type::VOID => continue,
            Err(obstacle) => obstacle.reason(),
            Ok(()) if cx[module.target].typed_pointers => "the module has typed pointers",
            Ok(()) => {
                closed.push(id);
                continue;
            }
        };
        report.remark(module, id, Remark::missed("NotPropagated", reason));
    }
    closed
}

/// Those of `functions` that lose a parameter or their result.
fn decide(program: &Program, functions: &[GlobalId]) -> Vec<(GlobalId, Ports<Fate>)> {
    let constants = constants::find(program);
    let needs = needs::find(program, &constants);
    let fates_of = |id: GlobalId| {
        let has_result = program.signature(id).function_type(program.cx).result != Type::VOID;
        let fate = |port: Port| match constants[id][port].constant() {
            Some(constant) => Fate::Constant(constant),
            None if needs[id][port] || (port == Port::Result && !has_result) => Fate::Kept,
            None => Fate::Unused,
        };
        let params = program.params(id).map(fate).collect();
        (id, Ports { params, result: fate(Port::Result) })
    };
    let changes = |fates: &Ports<Fate>| {
        fates.params.iter().chain([&fates.result]).any(|&fate| fate != Fate::Kept)
    };
    functions.iter().copied().map(fates_of).filter(|(_, fates)| changes(fates)).collect()
}

fn note(report: &mut ModuleReport, module: &Module, id: GlobalId, fates: &Ports<Fate>) {
    let reason = "a parameter or the result is constant or unused";
    report.remark(module, id, Remark::passed("Propagated", reason));
    report.count("functions", 1);
    for fate in &fates.params {
        report.count("constant-parameters", matches!(fate, Fate::Constant(_)).into());
        report.count("unused-parameters", (*fate == Fate::Unused).into());
    }
    report.count("constant-results", matches!(fates.result, Fate::Constant(_)).into());
    report.count("unused-results", (fates.result == Fate::Unused).into());
}
