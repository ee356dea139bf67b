//! Which functions have one skeleton, and what the module and the linker need of each.

use std::sync::Arc;

use pareir_analysis::Overview;
use pareir_ir::{
    Const, ConstData, ConstKind, Context, Definition, GlobalId, GlobalKind, Linkage, Module, Name,
    Signature, Table, Type, UnnamedAddr,
};
use rustc_hash::FxHashSet;

use super::events::Refusal;
use super::form::{Form, Hole};
use super::groups::groups_by;
use super::policy::{Binding, Policy};
use crate::Driver;

pub(super) struct Census {
    /// Each has several functions of one skeleton. All is in the order of the module.
    pub(super) families: Vec<Vec<Candidate>>,
    /// Those that would have been in a family, with their sizes.
    pub(super) refused: Vec<(GlobalId, Refusal, u32)>,
}

pub(super) struct Candidate {
    pub(super) id: GlobalId,
    pub(super) form: Arc<Form>,
    pub(super) signature: Signature,
    /// What is in each hole of the form.
    pub(super) cells: Vec<Cell>,
    pub(super) usage: Usage,
    pub(super) linkage: Linkage,
    pub(super) binding: Binding,
    pub(super) is_unnamed_addr: bool,
    pub(super) can_be_alias: bool,
}

/// A constant in terms of the module.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Cell {
    Symbol(GlobalId, Type),
    Intrinsic(Option<Name>),
    Other(Const),
}

#[derive(Clone, Copy, Default)]
pub(super) struct Usage {
    /// From other functions.
    pub(super) calls: u32,
    pub(super) is_address_taken: bool,
    /// Something that must not change mentions it.
    pub(super) is_frozen: bool,
    pub(super) is_aliased: bool,
}

impl Census {
    pub(super) fn take(
        cx: &Context,
        module: &Module,
        driver: &dyn Driver,
        policy: &Policy,
    ) -> Self {
        let ids: Vec<GlobalId> = module.definitions().map(|(id, _)| id).collect();
        let overviews = driver.summaries::<Overview>(module, &ids);
        let usage = usage(cx, module, driver, &overviews);
        let emitted = ids.into_iter().zip(&overviews).filter(|(id, _)| {
            module.globals[*id].linkage != Linkage::AvailableExternally
                && !policy.stubs.contains(id)
        });
        // Most code is in functions that are like no other, and a form takes long.
        let mut similar = groups_by(emitted, |(_, overview)| overview.fingerprint).concat();
        similar.sort_unstable_by_key(|&(id, _)| id);
        let (ids, overviews): (Vec<_>, Vec<_>) = similar.into_iter().unzip();
        let forms = driver.summaries::<Form>(module, &ids);
        let similar = (0..ids.len()).map(|index| (ids[index], &forms[index], overviews[index]));
        let mut families = groups_by(similar, |&(id, form, _)| {
            let global = &module.globals[id];
            let type_id = global.attachments.iter().find(|it| &cx[it.0] == b"kcfi_type");
            let personality = global.function().and_then(|it| it.personality);
            let place = (global.section, global.partition, global.pointer_type);
            (&form.skeleton, place, personality, type_id)
        });

        let mut refused = Vec::new();
        for family in &mut families {
            family.retain(|&(id, form, overview)| {
                let refusal = (!driver.may_change(module, id)).then_some(Refusal::Excluded);
                let refusal = refusal.or(form.refusal);
                let refusal = refusal.or_else(|| policy.refusal(cx, module, id, overview));
                refused.extend(refusal.map(|refusal| (id, refusal, form.bytes)));
                refusal.is_none()
            });
        }
        families.retain(|family| family.len() > 1);
        let (grouped, mut seen) =
            (module.symbols().filter_map(|(_, it)| it.comdat), FxHashSet::default());
        let shared_comdats: FxHashSet<Name> = grouped.filter(|&it| !seen.insert(it)).collect();
        let candidate = |&(id, form, _): &(GlobalId, &Arc<Form>, _)| {
            let global = &module.globals[id];
            let definition = global.definition().expect("it has a form");
            Candidate {
                id,
                form: form.clone(),
                signature: global.function().expect("it has a body").signature,
                cells: form.holes.iter().map(|hole| Cell::of(cx, definition, hole)).collect(),
                usage: usage[id],
                linkage: global.linkage,
                binding: policy.binding(global),
                is_unnamed_addr: global.unnamed_addr == Some(UnnamedAddr::Global)
                    && !policy.with_a_second_name.contains(&id),
                // An alias is in no comdat, so only a weak one can stand for the one member of one.
                can_be_alias: policy.has_aliases
                    && global.label.name().is_some()
                    && global.comdat.is_none_or(|it| {
                        global.linkage != Linkage::External && !shared_comdats.contains(&it)
                    }),
            }
        };
        let families = driver.parallel_map(&families, |it| it.iter().map(candidate).collect());
        Self { families, refused }
    }
}

impl Candidate {
    /// Whether the symbol is needed even once the direct calls go elsewhere.
    pub(super) fn is_needed(&self) -> bool {
        !self.linkage.is_local() || self.usage.is_address_taken || self.usage.is_frozen
    }
}

impl Cell {
    fn of(cx: &Context, Definition { body, bindings }: &Definition, hole: &Hole) -> Self {
        if let ConstData { ty, kind: ConstKind::Slot(slot) } = cx[hole.value] {
            let undeclared = || Self::Intrinsic(cx[body.global_slots()[slot]].name);
            return bindings.global(slot).map_or_else(undeclared, |id| Self::Symbol(id, ty));
        }
        Self::Other(bindings.in_module(cx, hole.value))
    }

    pub(super) fn constant(self, cx: &Context) -> Const {
        match self {
            Self::Symbol(id, ty) => cx.constant(ty, ConstKind::Global(id)),
            Self::Other(constant) => constant,
            Self::Intrinsic(_) => unreachable!("an intrinsic is never a parameter"),
        }
    }
}

/// `overviews` are those of all definitions.
fn usage(
    cx: &Context,
    module: &Module,
    driver: &dyn Driver,
    overviews: &[Arc<Overview>],
) -> Table<GlobalId, Usage> {
    let mut usage = Table::filled(module.globals.len(), Usage::default());
    for (user, global) in module.symbols() {
        for id in module.references(cx, user) {
            usage[id].is_address_taken = true;
            usage[id].is_frozen |= driver.is_skipped(global);
            usage[id].is_aliased |=
                matches!(global.kind, GlobalKind::Alias(_) | GlobalKind::IFunc(_));
        }
    }
    for ((user, definition), overview) in module.definitions().zip(overviews) {
        let is_frozen = !driver.may_change(module, user);
        for (id, mentions) in overview.symbols(&definition.bindings) {
            usage[id].calls += if id == user { 0 } else { mentions.calls };
            usage[id].is_address_taken |= mentions.takes_address;
            usage[id].is_frozen |= is_frozen;
        }
    }
    usage
}
