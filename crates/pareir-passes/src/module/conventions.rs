//! Changes how local functions are called, so that their callers move and save fewer registers.
//!
//! ```text
//! define internal void @push(ptr %state, i32 %n)
//!   =>   define internal preserve_mostcc void @push(ptr swiftself %state, i32 %n)
//! ```
//!
//! `swiftself` passes a pointer in a register that calls keep, so a caller that hands one object
//! to many functions sets it once. Under `preserve_mostcc` the callee saves the registers that
//! each of its callers would have saved.

mod calls;
mod gains;
mod rewrite;

use pareir_analysis::HOT;
use pareir_ir::{
    AttrKind, AttrSet, CallingConvention, Context, GlobalId, Module, ModuleEditor, Table,
};

use self::calls::Calls;
use self::gains::Gains;
use crate::framework::Build;
use crate::utils::closed_functions::closed_functions;
use crate::{Driver, ModulePass, ModuleReport, OptionInfo, PassInfo, Remark};

const PRESERVE: OptionInfo =
    OptionInfo::on("preserve", "Have functions with many callers save the registers");
const POINTER: OptionInfo =
    OptionInfo::on("pointer", "Pass the first pointer in a register that calls keep");
const EAGER: OptionInfo =
    OptionInfo::off("eager", "Take smaller gains too, at the cost of speed (off by default)");

pub(crate) const INFO: PassInfo = PassInfo {
    name: "conventions",
    aliases: &[],
    description: "Give local functions the calling conventions that make their callers smallest",
    options: &[PRESERVE, POINTER, EAGER],
    build: Build::Module(|options| {
        Box::new(Conventions {
            preserves: options.is_on(&PRESERVE),
            keeps_pointers: options.is_on(&POINTER),
            is_eager: options.is_on(&EAGER),
        })
    }),
};

struct Conventions {
    preserves: bool,
    keeps_pointers: bool,
    is_eager: bool,
}

/// What becomes of one function.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Change {
    preserves_registers: bool,
    /// The index of the parameter that becomes `swiftself`.
    kept_pointer: Option<usize>,
}

impl ModulePass for Conventions {
    fn run(&self, cx: &Context, module: &mut ModuleEditor, driver: &dyn Driver) -> ModuleReport {
        let mut report = ModuleReport::default();
        if !module.target.has_kept_pointer(cx) {
            return report;
        }
        let calls = Calls::survey(module, driver);
        let candidates = find_candidates(cx, module, driver, &calls, &mut report);
        let mut changes = self.choose(cx, module, &calls, &candidates);
        for id in candidates {
            if changes[id] != Change::default() && !driver.allows(module, &mut [id].into_iter()) {
                changes[id] = Change::default();
            }
            note(&mut report, module, id, changes[id]);
        }
        rewrite::apply(cx, module, driver, &changes);
        report
    }
}

impl Conventions {
    fn choose(
        &self,
        cx: &Context,
        module: &Module,
        calls: &Calls,
        candidates: &[GlobalId],
    ) -> Table<GlobalId, Change> {
        let mut changes = Table::filled(module.globals.len(), Change::default());
        let gains = Gains { cx, module, calls, is_eager: self.is_eager };
        if self.keeps_pointers {
            for (id, index) in gains.kept_pointers(candidates) {
                changes[id].kept_pointer = Some(index);
            }
        }
        if self.preserves {
            // An unwinder restores only the registers that C's convention keeps.
            let may_preserve = |&id: &GlobalId| {
                module.target.supports_preserve_most(cx, attributes(cx, module, id))
                    && calls.sites_of(id).iter().all(|site| !site.call.is_invoke)
            };
            let candidates = Vec::from_iter(candidates.iter().copied().filter(may_preserve));
            for id in gains.preserving_functions(&candidates) {
                changes[id].preserves_registers = true;
            }
        }
        changes
    }
}

/// The functions for size whose convention is free to change.
fn find_candidates(
    cx: &Context,
    module: &Module,
    driver: &dyn Driver,
    calls: &Calls,
    report: &mut ModuleReport,
) -> Vec<GlobalId> {
    let overviews = driver.overviews(module);
    let usage = driver.usage(module, &overviews);
    let pinned = driver.pinned_symbols(module, &overviews);
    let hot = driver.hot_functions(module);
    let on_tail_cycle = calls.tail_cycles(module, &usage);
    let has_plain_frame = |id: GlobalId| {
        let signature = &cx[module.globals[id].function().expect("it has a body").signature];
        module.target.has_plain_registers(cx, signature.convention, signature.function)
    };

    let mut candidates = Vec::new();
    for (id, closure) in closed_functions(cx, module, driver, &usage, &pinned) {
        let own = attributes(cx, module, id);
        let callers = || calls.sites_of(id).iter().map(|site| site.caller);
        let agrees =
            |caller| module.target.agree_on_fastcc(cx, attributes(cx, module, caller), own);
        let reason = match closure {
            _ if !own.has(cx, AttrKind::MinSize) => continue,
            Err(obstacle) => obstacle.reason(),
            Ok(()) if hot.contains(&id) => HOT,
            Ok(()) if callers().any(|caller| hot.contains(&caller)) => "a caller is hot",
            Ok(()) if !callers().all(agrees) => "a caller has other target features",
            Ok(()) if !has_plain_frame(id) || !callers().all(has_plain_frame) => {
                "it or a caller is instrumented, or reserves registers"
            }
            Ok(()) if on_tail_cycle[id] => "its tail calls may form a loop, which needs no stack",
            Ok(()) => {
                candidates.push(id);
                continue;
            }
        };
        report.remark(module, id, Remark::missed("ConventionKept", reason));
    }
    candidates
}

fn attributes(cx: &Context, module: &Module, function: GlobalId) -> AttrSet {
    cx[module.globals[function].function().expect("it has a body").signature].function
}

fn note(report: &mut ModuleReport, module: &Module, id: GlobalId, change: Change) {
    if change.preserves_registers {
        let reason = "saving registers once is smaller than saving them in each caller";
        report.remark(module, id, Remark::passed("PreservesRegisters", reason));
        report.count("preserving", 1);
    }
    if change.kept_pointer.is_some() {
        let reason = "its callers pass the same pointer to other functions too";
        report.remark(module, id, Remark::passed("KeptPointer", reason));
        report.count("kept-pointers", 1);
    }
}

impl Change {
    fn convention(self, old: CallingConvention) -> CallingConvention {
        if self.preserves_registers { CallingConvention::PRESERVE_MOST } else { old }
    }
}
