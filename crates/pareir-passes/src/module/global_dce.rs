//! Erases the local symbols and the declarations that nothing exported can reach.
//!
//! ```text
//! @.str = private constant [3 x i8] c"hi\00"
//! define internal ptr @unused() { ret ptr @.str }   =>   define void @main() { ret void }
//! define void @main() { ret void }
//! ```

use pareir_ir::{Context, Global, GlobalId, Module, ModuleEditor, Name, Table};
use rustc_hash::FxHashMap;

use crate::framework::Build;
use crate::{Driver, ModulePass, ModuleReport, PassInfo, Remark};

pub(crate) const INFO: PassInfo = PassInfo {
    name: "global-dce",
    aliases: &["globaldce"],
    description: "Erase local symbols and declarations that nothing uses",
    options: &[],
    build: Build::Module(|_| Box::new(GlobalDce)),
};

struct GlobalDce;

impl ModulePass for GlobalDce {
    fn run(&self, cx: &Context, module: &mut ModuleEditor, driver: &dyn Driver) -> ModuleReport {
        let live = live_symbols(cx, module, driver);
        let dead: Vec<GlobalId> =
            module.symbols().map(|(id, _)| id).filter(|&id| !live[id]).collect();
        let mut report = ModuleReport::default();
        if !dead.is_empty() && !driver.allows(module, &mut dead.iter().copied()) {
            return report;
        }
        for &id in dead.iter().filter(|&&id| module.globals[id].is_definition()) {
            let reason = "nothing that is exported uses it";
            report.remark(module, id, Remark::passed("Erased", reason));
            report.count("definitions", 1);
        }
        module.erase_symbols(&dead);
        report
    }
}

/// Marks what the roots reach. Debug information keeps nothing alive.
fn live_symbols(cx: &Context, module: &Module, driver: &dyn Driver) -> Table<GlobalId, bool> {
    let overviews = driver.overviews(module);
    // The linker keeps or drops a comdat as a whole.
    let mut comdats: FxHashMap<Name, Vec<GlobalId>> = FxHashMap::default();
    for (id, global) in module.symbols() {
        if let Some(name) = global.comdat {
            comdats.entry(name).or_default().push(id);
        }
    }

    let mut pending = Vec::from_iter(driver.pinned_symbols(module, &overviews));
    let is_root = |id, global| !is_erasable(cx, global) || !driver.may_change(module, id);
    pending.extend(module.symbols().filter(|&(id, global)| is_root(id, global)).map(|(id, _)| id));
    let mut live = Table::filled(module.globals.len(), false);
    while let Some(id) = pending.pop() {
        if std::mem::replace(&mut live[id], true) {
            continue;
        }
        let global = &module.globals[id];
        global.constants().for_each(|constant| cx.collect_symbols(constant, &mut pending));
        pending.extend(global.comdat.and_then(|name| comdats.remove(&name)).unwrap_or_default());
        pending.extend(overviews.mentioned_by(module, id).map(|(used, _)| used));
    }
    live
}

fn is_erasable(cx: &Context, global: &Global) -> bool {
    let name = global.label.name().map_or(&[][..], |name| &cx[name]);
    // Debug intrinsics are called without a slot, and a linker script may look into a section.
    !name.starts_with(b"llvm.")
        && global.section.is_none()
        && (global.linkage.is_local() || !global.is_definition())
}
