//! Draws conclusions from how the whole module uses each of its symbols.
//!
//! ```text
//! @limit = internal global i32 7          @limit = internal unnamed_addr constant i32 7
//! @last = internal global i32 0
//! define internal i32 @f(i32 %x) {   =>   define internal fastcc i32 @f(i32 %x) unnamed_addr {
//!   store i32 %x, ptr @last
//!   %v = load i32, ptr @limit               %v = load i32, ptr @limit
//! ```

mod accesses;
mod rewrite;
mod variables;

use pareir_analysis::{Overviews, Usage};
use pareir_ir::{
    CallingConvention, Context, Global, GlobalId, GlobalKind, Module, ModuleEditor, Table,
    UnnamedAddr,
};
use rustc_hash::FxHashSet;

use self::accesses::{Census, Uses};
use self::variables::Verdict;
use crate::framework::Build;
use crate::utils::closed_functions::closed_functions;
use crate::{Driver, ModulePass, ModuleReport, PassInfo, Remark};

pub(crate) const INFO: PassInfo = PassInfo {
    name: "simplify-globals",
    aliases: &[],
    description: "Make unwritten variables constant, erase unread ones, and give locals fastcc",
    options: &[],
    build: Build::Module(|_| Box::new(SimplifyGlobals)),
};

/// What becomes of one symbol.
#[derive(Clone, Copy, Default, PartialEq)]
struct Change {
    variable: Option<Verdict>,
    address: Option<UnnamedAddr>,
    becomes_fast: bool,
}

struct SimplifyGlobals;

impl ModulePass for SimplifyGlobals {
    fn run(&self, cx: &Context, module: &mut ModuleEditor, driver: &dyn Driver) -> ModuleReport {
        let mut report = ModuleReport::default();
        let overviews = driver.overviews(module);
        let usage = driver.usage(module, &overviews);
        let pinned = driver.pinned_symbols(module, &overviews);
        let census = Census::take(cx, module, driver);

        let mut changes = Table::filled(module.globals.len(), Change::default());
        for id in fast_functions(cx, module, driver, &overviews, &usage, &pinned, &mut report) {
            changes[id].becomes_fast = true;
        }
        for (id, global) in module.symbols() {
            if !is_plain_definition(cx, global)
                || pinned.contains(&id)
                || !driver.may_change(module, id)
            {
                continue;
            }
            let change = &mut changes[id];
            change.address = unnamed_address(global, census.uses[id]);
            match variables::judge(cx, module, global, census.uses[id]) {
                Ok(verdict) => change.variable = verdict,
                Err(obstacle) => {
                    report.remark(module, id, Remark::missed("NotSimplified", obstacle.reason()));
                }
            }
        }

        for (id, _) in module.symbols() {
            if changes[id] == Change::default() {
                continue;
            }
            if driver.allows(module, &mut [id].into_iter()) {
                note(&mut report, module, id, changes[id]);
            } else {
                changes[id] = Change::default();
            }
        }
        rewrite::apply(cx, module, driver, overviews, &census, &changes, &mut report);
        report
    }
}

fn is_plain_definition(cx: &Context, global: &Global) -> bool {
    let is_plain = match &global.kind {
        GlobalKind::Function(_) => true,
        GlobalKind::Variable(variable) => !variable.externally_initialized,
        GlobalKind::Alias(_) | GlobalKind::IFunc(_) => false,
    };
    is_plain
        && global.is_definition()
        && !global.label.name().is_some_and(|name| cx[name].starts_with(b"llvm."))
}

/// The stronger promise about the symbol's address that its uses allow. The bounds of a section
/// give addresses away.
fn unnamed_address(global: &Global, uses: Uses) -> Option<UnnamedAddr> {
    let scope = if global.linkage.is_local() { UnnamedAddr::Global } else { UnnamedAddr::Local };
    let is_new = ![Some(scope), Some(UnnamedAddr::Global)].contains(&global.unnamed_addr);
    let is_significant =
        uses.intersects(Uses::COMPARED | Uses::ESCAPES) || global.section.is_some();
    (is_new && !is_significant).then_some(scope)
}

/// The functions that can go from the C convention to `fastcc`.
fn fast_functions(
    cx: &Context,
    module: &Module,
    driver: &dyn Driver,
    overviews: &Overviews,
    usage: &Table<GlobalId, Usage>,
    pinned: &FxHashSet<GlobalId>,
    report: &mut ModuleReport,
) -> Vec<GlobalId> {
    if !module.target.has_fastcc(cx) {
        return Vec::new();
    }
    let signature = |id: GlobalId| &cx[module.globals[id].function().expect("it is one").signature];
    let graph = driver.call_graph(module, overviews);
    let mut fast = Vec::new();
    for (id, closure) in closed_functions(cx, module, driver, usage, pinned) {
        let agrees = |&caller: &GlobalId| {
            module.target.agree_on_fastcc(cx, signature(caller).function, signature(id).function)
        };
        let reason = match closure {
            _ if signature(id).convention != CallingConvention::C => continue,
            Err(obstacle) => obstacle.reason(),
            Ok(()) if !graph.callers(id).iter().all(agrees) => "a caller has other target features",
            Ok(()) => {
                fast.push(id);
                continue;
            }
        };
        report.remark(module, id, Remark::missed("NotFast", reason));
    }
    fast
}

fn note(report: &mut ModuleReport, module: &Module, id: GlobalId, change: Change) {
    let mut note = |counter, name, reason| {
        report.remark(module, id, Remark::passed(name, reason));
        report.count(counter, 1);
    };
    match change.variable {
        Some(Verdict::Constant) => note("constants", "Constant", "its value never changes"),
        Some(Verdict::Unread) => note("unread", "Unread", "nothing reads what is stored in it"),
        None => {}
    }
    if change.address.is_some() {
        note("unnamed-addresses", "UnnamedAddress", "its address is neither compared nor kept");
    }
    if change.becomes_fast {
        note("fastcc", "Fast", "all of its calls are known");
    }
}
