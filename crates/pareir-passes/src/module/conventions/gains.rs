//! Estimates, in bytes, where another convention pays.

use pareir_ir::{AttrKind, Context, GlobalId, Module, Table};

use super::calls::{Calls, Pointer, Site, first_pointer};

fn x(name: &str, default: i32) -> i32 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// A function gains from keeping its pointer only if its neighbours do, so the choice is repeated.
const ROUNDS: usize = 3;

pub(super) struct Gains<'a> {
    pub(super) cx: &'a Context,
    pub(super) module: &'a Module,
    pub(super) calls: &'a Calls,
    pub(super) is_eager: bool,
}

impl Gains<'_> {
    /// The functions whose first pointer is best passed in a kept register, each with its index.
    pub(super) fn kept_pointers(&self, candidates: &[GlobalId]) -> Vec<(GlobalId, usize)> {
        let pointer_of = |&id: &GlobalId| {
            let signature = self.module.globals[id].function()?.signature;
            Some((id, first_pointer(self.cx, &self.cx[signature])?))
        };
        let all = Vec::from_iter(candidates.iter().filter_map(pointer_of));
        let mut chosen = all.clone();
        for _ in 0..ROUNDS {
            let is_chosen = self.set_of(chosen.iter().map(|&(id, _)| id));
            chosen = all.clone();
            chosen.retain(|&(id, _)| self.pointer_gain(id, &is_chosen) > x("PM", 2));
        }
        chosen
    }

    fn pointer_gain(&self, function: GlobalId, is_chosen: &Table<GlobalId, bool>) -> i32 {
        let at_site = |site: &Site| {
            let makes_other_calls = self.calls.made_by(site.caller).len() > 1;
            match site.call.first_pointer {
                Some(Pointer::PassedOn) if is_chosen[site.caller] => x("PA", 3),
                _ if site.call.is_tail => -x("PT", 4),
                Some(Pointer::PassedOn) if makes_other_calls => x("PB", 2),
                Some(Pointer::Favourite(2..)) => x("PC", 2),
                _ => -x("PD", 4),
            }
        };
        let made = self.calls.made_by(function);
        let passes_on = |site: &&Site| site.call.first_pointer == Some(Pointer::PassedOn);
        let is_kept = |site: &&Site| site.callee.is_some_and(|callee| is_chosen[callee]);
        let handed_on = made.iter().filter(passes_on).filter(is_kept).count();
        let displaced = made.iter().filter(|site| !passes_on(site)).filter(is_kept).count();
        let inside = match made {
            [] => -x("PL", 2),
            _ if displaced > handed_on => x("PE", 0),
            _ => x("PF", 2),
        };
        self.calls.sites_of(function).iter().map(at_site).sum::<i32>() + inside
    }

    pub(super) fn preserving_functions(&self, candidates: &[GlobalId]) -> Vec<GlobalId> {
        let mut chosen = Vec::new();
        for _ in 0..ROUNDS {
            let is_chosen = self.set_of(chosen.iter().copied());
            chosen = candidates.to_vec();
            chosen.retain(|&id| self.preserving_gain(id, &is_chosen) > 0);
        }
        chosen
    }

    fn preserving_gain(&self, function: GlobalId, is_chosen: &Table<GlobalId, bool>) -> i32 {
        let definition = self.module.globals[function].definition().expect("it has a body");
        if definition.body.signature(self.cx).function.has(self.cx, AttrKind::NoReturn) {
            return 0;
        }
        let at_site = |site: &Site| match site.call {
            call if call.is_tail || call.is_last => 0,
            _ if self.is_eager => x("RE", 7),
            _ => x("RS", 4),
        };
        let overwrites_all = |site: &Site| {
            !site.call.is_last && !site.callee.is_some_and(|callee| is_chosen[callee])
        };
        let own_cost = if self.calls.made_by(function).iter().any(overwrites_all) {
            x("RN", 24)
        } else {
            (x("RL", 3) + definition.body.inst_count() as i32 / x("RD", 3)).min(x("RN", 24))
        };
        self.calls.sites_of(function).iter().map(at_site).sum::<i32>() - own_cost
    }

    fn set_of(&self, functions: impl Iterator<Item = GlobalId>) -> Table<GlobalId, bool> {
        let mut is_member = Table::filled(self.module.globals.len(), false);
        functions.for_each(|id| is_member[id] = true);
        is_member
    }
}
