//! Keeps comdats right when their symbols change.
//!
//! The linker keeps one comdat of each name and drops the others whole. A symbol that has become
//! local or has a new name has no twin in the one that is kept, so it must not be dropped with it.

use pareir_ir::{ComdatKind, GlobalId, Label, Module, ModuleEditor, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::edit::Attempt;

pub(super) struct Comdats {
    kinds: FxHashMap<Name, ComdatKind>,
    members: FxHashMap<Name, Vec<GlobalId>>,
}

impl Comdats {
    pub(super) fn new(module: &Module) -> Self {
        let mut members = FxHashMap::<Name, Vec<GlobalId>>::default();
        for (id, global) in module.symbols() {
            global.comdat.into_iter().for_each(|name| members.entry(name).or_default().push(id));
        }
        Self { kinds: module.comdats.iter().copied().collect(), members }
    }

    /// Takes a symbol that has become local out of its comdat.
    pub(super) fn follow_linkage(
        &mut self,
        module: &mut ModuleEditor<'_>,
        id: GlobalId,
    ) -> Attempt {
        let symbol = &module.globals[id];
        let Some(comdat) = symbol.comdat.filter(|_| symbol.linkage.is_local()) else {
            return Ok(());
        };
        if self.members[&comdat].len() > 1 {
            return Err("it shares a comdat with other symbols".into());
        }
        module.symbol_to_change(id).comdat = None;
        Ok(())
    }

    /// Renames the comdat of a symbol that is about to get `name`.
    pub(super) fn follow_name(
        &mut self,
        module: &mut ModuleEditor<'_>,
        id: GlobalId,
        name: Name,
    ) -> Attempt {
        let Some(comdat) = module.globals[id].comdat.filter(|&old| old != name) else {
            return Ok(());
        };
        if module.globals[id].label != Label::Name(comdat) || self.kinds.contains_key(&name) {
            return Err(
                "it is in the comdat of another symbol, or a comdat has the new name".into()
            );
        }
        let kind = self.kinds[&comdat];
        self.kinds.insert(name, kind);
        module.add_comdat(name, kind);
        let members = self.members.remove(&comdat).unwrap_or_default();
        members.iter().for_each(|&member| module.symbol_to_change(member).comdat = Some(name));
        self.members.insert(name, members);
        Ok(())
    }

    /// A comdat that is kept without one of its members would take that from other modules too.
    pub(super) fn check_erasure(
        &self,
        module: &Module,
        erased: &[GlobalId],
    ) -> Result<(), (GlobalId, String)> {
        let is_erased = FxHashSet::from_iter(erased);
        let leaves_others = |id: &&GlobalId| {
            let symbol = &module.globals[**id];
            let is_needed =
                |&comdat: &Name| !symbol.linkage.is_local() || symbol.label == Label::Name(comdat);
            let members = symbol.comdat.filter(is_needed).map(|comdat| &self.members[&comdat]);
            members.is_some_and(|members| !members.iter().all(|member| is_erased.contains(member)))
        };
        match erased.iter().find(leaves_others) {
            Some(&id) => Err((id, "cannot erase it without the rest of its comdat".into())),
            None => Ok(()),
        }
    }
}
