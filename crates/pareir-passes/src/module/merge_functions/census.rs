//! Which functions have one skeleton, and what the module and the linker need of each.

use std::sync::Arc;

use pareir_analysis::{Overview, Overviews, Usage};
use pareir_ir::{
    Const, ConstData, ConstKind, Context, Definition, GlobalId, Linkage, Module, Name, Signature,
    Type, UnnamedAddr,
};
use rustc_hash::FxHashSet;

use super::events::Obstacle;
use super::form::{Form, Hole};
use super::groups::groups_by;
use super::policy::{Policy, Resolution};
use crate::Driver;

pub(super) struct Census {
    /// A family is several functions of one skeleton. Families and their members are in the order
    /// of the module.
    pub(super) families: Vec<Vec<Candidate>>,
    /// The functions that would have been in a family, with their sizes.
    pub(super) refused: Vec<(GlobalId, Obstacle, u32)>,
}

pub(super) struct Candidate {
    pub(super) id: GlobalId,
    pub(super) form: Arc<Form>,
    pub(super) signature: Signature,
    /// What is in each hole of the form.
    pub(super) cells: Vec<Cell>,
    pub(super) usage: Usage,
    pub(super) linkage: Linkage,
    pub(super) resolution: Resolution,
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

/// A function whose fingerprint another function has too.
struct Lookalike<'a> {
    id: GlobalId,
    form: Arc<Form>,
    overview: &'a Overview,
}

impl Census {
    pub(super) fn take(
        cx: &Context,
        module: &Module,
        driver: &dyn Driver,
        overviews: &Overviews,
        policy: &Policy,
    ) -> Self {
        let usage = driver.usage(module, overviews);
        let lookalikes = lookalikes(module, driver, overviews, policy);
        let mut families = groups_by(&lookalikes, |&Lookalike { id, form, .. }| {
            let global = &module.globals[*id];
            let type_id = global.attachments.iter().find(|&&(kind, _)| &cx[kind] == b"kcfi_type");
            let personality = global.function().and_then(|function| function.personality);
            let place = (global.section, global.partition, global.pointer_type);
            (&form.skeleton, place, personality, type_id)
        });

        let mut refused = Vec::new();
        for family in &mut families {
            family.retain(|&&Lookalike { id, ref form, overview }| {
                let obstacle = (!driver.may_change(module, id)).then_some(Obstacle::Excluded);
                let obstacle = obstacle.or(form.obstacle);
                let obstacle = obstacle.or_else(|| policy.obstacle(cx, module, id, overview));
                refused.extend(obstacle.map(|obstacle| (id, obstacle, form.bytes)));
                obstacle.is_none()
            });
        }
        families.retain(|family| family.len() > 1);

        let shared_comdats = comdats_with_several_members(module);
        let candidate = |&&Lookalike { id, ref form, .. }: &&Lookalike| {
            let global = &module.globals[id];
            let definition = global.definition().expect("it has a form");
            Candidate {
                id,
                form: form.clone(),
                signature: global.function().expect("it has a body").signature,
                cells: form.holes.iter().map(|hole| Cell::of(cx, definition, hole)).collect(),
                usage: usage[id],
                linkage: global.linkage,
                resolution: policy.resolution(global),
                is_unnamed_addr: global.unnamed_addr == Some(UnnamedAddr::Global)
                    && !policy.with_a_second_name.contains(&id),
                // An alias is in no comdat, so only a weak one can stand for the one member of one.
                can_be_alias: policy.has_aliases
                    && global.label.name().is_some()
                    && global.comdat.is_none_or(|comdat| {
                        global.linkage != Linkage::External && !shared_comdats.contains(&comdat)
                    }),
            }
        };
        let families =
            driver.parallel_map(&families, |family| family.iter().map(candidate).collect());
        Self { families, refused }
    }
}

/// Most code is in functions that are like no other, and a form takes long to make. The cheap
/// fingerprint rules those out. The rest are in the order of the module.
fn lookalikes<'a>(
    module: &Module,
    driver: &dyn Driver,
    overviews: &'a Overviews,
    policy: &Policy,
) -> Vec<Lookalike<'a>> {
    let may_share = |id: &GlobalId| {
        module.globals[*id].linkage != Linkage::AvailableExternally && !policy.stubs.contains(id)
    };
    let functions = module.definitions().map(|(id, _)| id).filter(may_share);
    let mut functions = groups_by(functions, |&id| overviews.of(id).fingerprint).concat();
    functions.sort_unstable();
    let forms = driver.summaries::<Form>(module, &functions);
    let with_forms = functions.into_iter().zip(forms);
    with_forms.map(|(id, form)| Lookalike { id, form, overview: overviews.of(id) }).collect()
}

fn comdats_with_several_members(module: &Module) -> FxHashSet<Name> {
    let mut seen = FxHashSet::default();
    let comdats = module.symbols().filter_map(|(_, global)| global.comdat);
    comdats.filter(|&comdat| !seen.insert(comdat)).collect()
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
