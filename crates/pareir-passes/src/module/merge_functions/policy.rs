//! What the target, the linker and the user allow to be merged.

use pareir_analysis::{CostModel, Overview, Overviews, symbols_with_a_second_name};
use pareir_ir::{Context, Global, GlobalId, Linkage, Module, Name, Visibility};
use rustc_hash::FxHashSet;

use super::events::Obstacle;
use super::{Fate, Merge, MergeFunctions};
use crate::Driver;

/// What holds through all rounds.
pub(super) struct Policy {
    pub(super) model: CostModel,
    pub(super) weighs_cost: bool,
    pub(super) renames: bool,
    pub(super) has_aliases: bool,
    may_be_shared_library: bool,
    hot: FxHashSet<GlobalId>,
    pinned: FxHashSet<GlobalId>,
    pub(super) with_a_second_name: FxHashSet<GlobalId>,
    pub(super) stubs: FxHashSet<GlobalId>,
}

/// Which definition a call of a symbol reaches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Resolution {
    /// The definition in this module.
    Exact,
    /// A definition from the same source, which may rely on more than this one shows. It cannot be a host.
    Equivalent,
    /// Any definition that the linker or the loader picks.
    Unknown,
}

impl Policy {
    pub(super) fn new(
        cx: &Context,
        module: &Module,
        driver: &dyn Driver,
        overviews: &Overviews,
        options: &MergeFunctions,
    ) -> Self {
        Self {
            model: CostModel::for_target(cx, module.target),
            weighs_cost: options.weighs_cost,
            renames: options.renames,
            has_aliases: cx[module.target].triple.has_aliases(),
            may_be_shared_library: module
                .flags(cx)
                .any(|(flag, _)| matches!(flag, b"PIC Level" | b"SemanticInterposition")),
            hot: driver.hot_functions(module),
            pinned: driver.pinned_symbols(module, overviews),
            with_a_second_name: symbols_with_a_second_name(cx, module),
            stubs: FxHashSet::default(),
        }
    }

    /// Stubs all look alike, and have nothing left to share.
    pub(super) fn remember_stubs(&mut self, merges: &[Merge]) {
        let members = merges.iter().flat_map(|merge| &merge.members);
        let stubs = members.filter(|member| member.fate == Fate::Stub);
        self.stubs.extend(stubs.map(|stub| stub.id));
    }

    pub(super) fn resolution(&self, global: &Global) -> Resolution {
        let is_preemptible = self.may_be_shared_library
            && !global.dso_local
            && global.visibility == Visibility::Default;
        match global.linkage {
            Linkage::Private | Linkage::Internal => Resolution::Exact,
            Linkage::External if !is_preemptible && global.comdat.is_none() => Resolution::Exact,
            Linkage::LinkOnceOdr | Linkage::WeakOdr => Resolution::Equivalent,
            _ => Resolution::Unknown,
        }
    }

    pub(super) fn obstacle(
        &self,
        cx: &Context,
        module: &Module,
        id: GlobalId,
        overview: &Overview,
    ) -> Option<Obstacle> {
        let global = &module.globals[id];
        let bindings = &global.definition()?.bindings;
        let used = overview.symbols(bindings).map(|(id, _)| id);
        let mut involved = used.chain([id]).map(|symbol| &module.globals[symbol]);
        let function = global.function()?;
        let is_known = |kind: Name| matches!(&cx[kind], b"dbg" | b"guid" | b"prof" | b"kcfi_type");
        if self.pinned.contains(&id) {
            Some(Obstacle::Pinned)
        } else if self.hot.contains(&id) {
            Some(Obstacle::Hot)
        } else if involved.any(|symbol| symbol.linkage.is_local() && symbol.comdat.is_some()) {
            Some(Obstacle::LocalInComdat)
        } else {
            let is_plain = function.gc.is_none()
                && function.prefix.or(function.prologue).is_none()
                && global.attachments.iter().all(|&(kind, _)| is_known(kind));
            (!is_plain).then_some(Obstacle::Marked)
        }
    }
}
