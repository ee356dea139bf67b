//! Gives up the unwind tables that only profilers and debuggers read.
//!
//! ```text
//! define void @f() nounwind uwtable   =>   define void @f() nounwind
//! ```

use pareir_ir::*;

use crate::own_attributes::drop_attribute;
use crate::*;

pub(crate) const INFO: PassInfo<ModulePass> = PassInfo {
    name: "drop-unwind-tables",
    aliases: &[],
    description: "Emit no unwind tables for functions that cannot unwind",
    options: &[],
    build: |_| ModulePass::DropUnwindTables,
};

pub(crate) fn run(cx: &Context, module: &mut Module, driver: &mut dyn Driver) -> ModuleReport {
    let mut report = ModuleReport::default();
    // Structured exception handling unwinds through every frame, even for `longjmp`.
    let triple = cx[module.target].triple.map(|triple| cx.text(triple)).unwrap_or_default();
    if ["windows", "win32", "mingw", "cygwin", "uefi"].iter().any(|system| triple.contains(system))
    {
        return report;
    }

    let is_needless = |&id: &GlobalId| {
        let function = module.globals[id].function().expect("it has a body");
        let has = |kind| cx[function.signature].function.has(cx, kind);
        has(AttrKind::NoUnwind) && has(AttrKind::UwTable) && driver.may_change(module, id)
    };
    let mut ids: Vec<_> = module.definitions().map(|(id, _)| id).filter(is_needless).collect();
    ids.retain(|&id| driver.allows(module, &mut [id].into_iter()));
    report.count("functions", ids.len() as u32);
    drop_attribute(cx, module, driver, &ids, AttrKind::UwTable);
    report
}
