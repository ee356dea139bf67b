//! States in each function's attributes what it and its callees never do.
//!
//! ```text
//! define internal i32 @get(ptr %p) {        define internal i32 @get(ptr captures(none) readonly %p)
//!   %v = load i32, ptr %p              =>       nofree norecurse nosync nounwind willreturn
//!   ret i32 %v                                  memory(argmem: read)
//! ```

mod conduct;
mod origins;
mod spelling;
mod survey;

use std::collections::VecDeque;
use std::sync::Arc;

use pareir_ir::{
    AttrKind, Context, GlobalId, Linkage, Lists, Module, ModuleEditor, Table, Visibility,
};

use self::conduct::{Conduct, Hazards};
use self::spelling::Spelling;
use self::survey::Survey;
use crate::framework::Build;
use crate::utils::closed_functions::is_transparent;
use crate::{Driver, ModulePass, ModuleReport, PassInfo, Remark};

pub(crate) const INFO: PassInfo = PassInfo {
    name: "infer-attributes",
    aliases: &[],
    description: "Infer memory effects, nounwind and the like from bodies and their callees",
    options: &[],
    build: Build::Module(|_| Box::new(InferAttributes)),
};

struct InferAttributes;

impl ModulePass for InferAttributes {
    fn run(&self, cx: &Context, module: &mut ModuleEditor, driver: &dyn Driver) -> ModuleReport {
        let mut report = ModuleReport::default();
        let mut functions = Vec::new();
        for (id, _) in module.definitions() {
            match obstacle(cx, module, driver, id) {
                Some(reason) => {
                    _ = report.remark(module, id, Remark::missed("NotInferred", reason))
                }
                None => functions.push(id),
            }
        }

        let conducts = solve(module, driver, &functions);
        let spelling = Spelling::of(cx, module);
        let spelled = driver.parallel_map(&functions, |&id| {
            let old = module.globals[id].function().expect("it has a body").signature;
            spelling.strengthen(cx, &cx[old], conducts[id].as_ref().expect("it was solved"))
        });
        for (id, (signature, counters)) in functions.into_iter().zip(spelled) {
            if !counters.is_empty() && driver.allows(module, &mut [id].into_iter()) {
                let reason = "it and its callees do less than its attributes allowed";
                report.remark(module, id, Remark::passed("Inferred", reason));
                report.count("functions", 1);
                counters.into_iter().for_each(|counter| report.count(counter, 1));
                module.set_signature(id, cx.intern(&signature));
            }
        }
        report
    }
}

/// Why the body of a function may not be all that a call of it does.
fn obstacle(
    cx: &Context,
    module: &Module,
    driver: &dyn Driver,
    id: GlobalId,
) -> Option<&'static str> {
    let global = &module.globals[id];
    let function = global.function().expect("it has a body");
    let signature = &cx[function.signature];
    let is_bound_here = global.dso_local || global.visibility != Visibility::Default;
    // Another copy of a `linkonce_odr` function may do what was optimized out of this one.
    let is_exact =
        global.linkage.is_local() || (global.linkage == Linkage::External && is_bound_here);
    let owns_arguments = signature.params.iter().any(|param| {
        param.has_unknown(cx) || param.has_any(cx, &[AttrKind::InAlloca, AttrKind::Preallocated])
    });
    if !driver.may_change(module, id) {
        Some("it is skipped, optnone or naked")
    } else if !is_exact {
        Some("the linker or the loader may choose another definition")
    } else if signature.function.has(cx, AttrKind::NoBuiltin) {
        Some("a call of it may stand for the library function that it replaces")
    } else if !is_transparent(cx, signature.function)
        || owns_arguments
        || function.prologue.is_some()
        || function.gc.is_some()
    {
        Some("an attribute, a prologue or a collector may do more than its body")
    } else {
        None
    }
}

/// The conduct of each of `functions`. Each starts with what its own instructions do, and takes on
/// that of its callees. Callees come first, so only recursion makes a function be visited again.
fn solve(
    module: &Module,
    driver: &dyn Driver,
    functions: &[GlobalId],
) -> Table<GlobalId, Option<Conduct>> {
    let symbols = module.globals.len();
    let graph = driver.call_graph(module, &driver.overviews(module));
    let components = driver.call_components(&graph);
    let surveys: Vec<Arc<Survey>> = driver.summaries(module, functions);
    let mut is_queued = Table::filled(symbols, false);
    functions.iter().for_each(|&id| is_queued[id] = true);

    let mut conducts = Table::filled(symbols, None);
    let mut sites = Vec::new();
    for (&id, survey) in functions.iter().zip(&surveys) {
        let bindings = &module.globals[id].definition().expect("it has a body").bindings;
        let mut conduct = survey.own.clone();
        if components.is_recursive(components.component_of(id)) {
            conduct.hazards |= Hazards::RECURSES | Hazards::NEVER_ENDS;
        }
        for (slot, call) in &survey.calls {
            match bindings.global(*slot).filter(|&callee| is_queued[callee]) {
                Some(callee) => sites.push((callee, (id, call))),
                None => conduct.add_call(call, None),
            }
        }
        conducts[id] = Some(conduct);
    }
    let sites = Lists::group(symbols, &sites);

    let bottom_up = components.bottom_up().flat_map(|component| components.members(component));
    let mut queue = VecDeque::from_iter(bottom_up.copied().filter(|&id| is_queued[id]));
    while let Some(id) = queue.pop_front() {
        is_queued[id] = false;
        let callee = conducts[id].clone();
        for &(caller, call) in &sites[id] {
            let conduct = conducts[caller].as_mut().expect("the caller is among the functions");
            let before = conduct.clone();
            conduct.add_call(call, callee.as_ref());
            if *conduct != before && !std::mem::replace(&mut is_queued[caller], true) {
                queue.push_back(caller);
            }
        }
    }
    conducts
}
