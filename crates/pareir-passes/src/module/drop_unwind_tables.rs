//! Gives up the unwind tables that only profilers and debuggers read.
//!
//! ```text
//! define void @f() nounwind uwtable   =>   define void @f() nounwind
//! ```

use pareir_ir::{
    Architecture, AttrKind, Context, FieldKey, GlobalId, Metadata, Module, ModuleEditor, System,
};

use crate::framework::Build;
use crate::{Driver, ModulePass, ModuleReport, PassInfo, Remark};

pub(crate) const INFO: PassInfo = PassInfo {
    name: "drop-unwind-tables",
    aliases: &[],
    description: "Emit no unwind tables for functions that cannot unwind",
    options: &[],
    build: Build::Module(|_| Box::new(DropUnwindTables)),
};

struct DropUnwindTables;

impl ModulePass for DropUnwindTables {
    fn run(&self, cx: &Context, module: &mut ModuleEditor, driver: &dyn Driver) -> ModuleReport {
        let mut report = ModuleReport::default();
        let has = |id: GlobalId, kind: AttrKind| {
            let function = module.globals[id].function().expect("it has a body");
            cx[function.signature].function.has(cx, kind)
        };
        let has_entry = |id| has(id, AttrKind::UwTable) || !has(id, AttrKind::NoUnwind);
        let can_lose_entry = |id| has(id, AttrKind::NoUnwind) && driver.may_change(module, id);
        let with_entries = module.definitions().map(|(id, _)| id).filter(|&id| has_entry(id));
        let (mut needless, needed): (Vec<_>, Vec<_>) =
            with_entries.partition(|&id| can_lose_entry(id));

        if let Some(reason) = refusal(cx, module, !needed.is_empty()) {
            if let Some(&first) = needless.first() {
                report.remark(module, first, Remark::missed("TablesKept", reason));
            }
            return report;
        }
        needless.retain(|&id| driver.allows(module, &mut [id].into_iter()));
        report.count("functions", needless.len() as u32);
        module.set_attributes(&needless, |attributes| {
            attributes.filtered(cx, |attribute| attribute.kind() != Some(AttrKind::UwTable))
        });
        report
    }
}

/// Why every function keeps its table, if so.
fn refusal(cx: &Context, module: &Module, some_need_one: bool) -> Option<&'static str> {
    let triple = cx[module.target].triple;
    // Arm has tables of its own, apart from what debuggers read.
    let shares_the_section = !matches!(triple.architecture, Architecture::Arm(_));
    if triple.system == System::Windows {
        Some("structured exception handling unwinds through every frame, even for longjmp")
    } else if some_need_one && shares_the_section && emits_debug_information(cx, module) {
        // Without `uwtable` the entries would stay, but no pass would know that it can shrink them.
        Some("with debug information, LLVM gives every function an entry if one may unwind")
    } else {
        None
    }
}

fn emits_debug_information(cx: &Context, module: &Module) -> bool {
    let lists = module.named_metadata.iter().filter(|(name, _)| &cx[*name] == b"llvm.dbg.cu");
    let units = lists.flat_map(|(_, units)| units);
    let mut units = units.filter_map(|&unit| module.nodes.get(cx, unit));
    units.any(|unit| {
        let kind = unit.get(FieldKey::EmissionKind);
        kind.is_some_and(|kind| kind.as_bytes(cx) != Some(b"NoDebug") && kind != Metadata::Int(0))
    })
}
