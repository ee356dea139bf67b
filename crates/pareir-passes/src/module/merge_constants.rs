//! Keeps one of several equal constants whose addresses mean nothing.
//!
//! ```text
//! @a = private unnamed_addr constant i32 7, align 4
//! @b = private unnamed_addr constant i32 7, align 8   =>   @a = ... constant i32 7, align 8
//! ```

use pareir_analysis::symbols_with_a_second_name;
use pareir_ir::{
    AttrSet, Const, Context, Global, GlobalId, GlobalKind, Module, ModuleEditor, Type, UnnamedAddr,
};
use rustc_hash::FxHashMap;

use crate::framework::Build;
use crate::{Driver, ModulePass, ModuleReport, PassInfo, Remark};

pub(crate) const INFO: PassInfo = PassInfo {
    name: "merge-constants",
    aliases: &["constmerge"],
    description: "Keep one of several equal constants",
    options: &[],
    build: Build::Module(|_| Box::new(MergeConstants)),
};

/// Merging makes the constants that point to the merged ones equal in turn. Each round takes time
/// in proportion to the module, so their number is bounded.
const MAX_ROUNDS: usize = 4;

struct MergeConstants;

impl ModulePass for MergeConstants {
    fn run(&self, cx: &Context, module: &mut ModuleEditor, driver: &dyn Driver) -> ModuleReport {
        let mut pinned = driver.pinned_symbols(module, &driver.overviews(module));
        pinned.extend(symbols_with_a_second_name(cx, module));
        let mut report = ModuleReport::default();
        for _ in 0..MAX_ROUNDS {
            let may_merge = |id| !pinned.contains(&id) && driver.may_change(module, id);
            let mut repeats = find_repeats(cx, module, may_merge);
            repeats
                .retain(|&(repeat, first)| driver.allows(module, &mut [first, repeat].into_iter()));
            if repeats.is_empty() {
                break;
            }
            for &(repeat, first) in &repeats {
                let reason = "an earlier constant has the same content";
                report.remark(module, repeat, Remark::passed("Merged", reason));
                report.count("merged", 1);
                module.raise_alignment(first, module.globals[repeat].align);
            }
            module.replace_symbols(&repeats.iter().copied().collect());
            module.erase_symbols(&Vec::from_iter(repeats.iter().map(|&(repeat, _)| repeat)));
        }
        report
    }
}

/// Each constant that is equal to an earlier one, with the first such one.
fn find_repeats(
    cx: &Context,
    module: &Module,
    may_merge: impl Fn(GlobalId) -> bool,
) -> Vec<(GlobalId, GlobalId)> {
    let mut first_with = FxHashMap::default();
    let mut repeats = Vec::new();
    for (id, global) in module.symbols() {
        if let Some(content) = content(cx, global)
            && may_merge(id)
        {
            let first = *first_with.entry(content).or_insert(id);
            if first != id {
                repeats.push((id, first));
            }
        }
    }
    repeats
}

/// What two constants must have in common, or `None` for one that must stay itself.
fn content(cx: &Context, global: &Global) -> Option<(Const, Type, bool)> {
    let GlobalKind::Variable(variable) = &global.kind else { return None };
    let is_plain = variable.constant
        && !variable.externally_initialized
        && variable.code_model.is_none()
        && variable.sanitizers.is_empty()
        && variable.attributes == AttrSet::EMPTY
        && global.linkage.is_local()
        && global.unnamed_addr == Some(UnnamedAddr::Global)
        && global.thread_local.is_none()
        && [global.section, global.partition, global.comdat] == [None; 3]
        && global.attachments.iter().all(|&(kind, _)| matches!(&cx[kind], b"dbg" | b"guid"));
    // An alignment that is left to the target cannot be compared with a stated one.
    is_plain.then_some((variable.initializer?, global.pointer_type, global.align.is_some()))
}
