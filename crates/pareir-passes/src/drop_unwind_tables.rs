//! Gives up the unwind tables that only profilers and debuggers read.
//!
//! ```text
//! define void @f() nounwind uwtable   =>   define void @f() nounwind
//! ```

use std::sync::Arc;

use pareir_ir::*;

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

    let ids = module.definitions().map(|(id, _)| id).filter(|&id| driver.may_change(module, id));
    let mut plans: Vec<(GlobalId, Arc<dyn Plan>)> = Vec::new();
    for id in ids.collect::<Vec<_>>() {
        let signature = &cx[module.globals[id].function().expect("it has a body").signature];
        let has = |kind| signature.function.has(cx, kind);
        if has(AttrKind::NoUnwind)
            && has(AttrKind::UwTable)
            && driver.allows(module, &mut [id].into_iter())
        {
            let function = module.globals[id].function_mut().expect("it has a body");
            let kept = signature.function.filtered(cx, |it| it.kind() != Some(AttrKind::UwTable));
            function.signature = cx.intern(&SignatureData { function: kept, ..signature.clone() });
            plans.push((id, Arc::new(OwnFacts(module.globals[id].facts(cx)))));
            report.count("functions", 1);
        }
    }
    driver.rewrite(module, plans);
    report
}

/// Callers keep their old facts, since no pass asks about a callee's tables.
#[derive(PartialEq)]
struct OwnFacts(Facts);

impl Plan for OwnFacts {
    fn apply(&self, _: &Context, body: &Body) -> Body {
        body.with_own_facts(self.0)
    }
}
