//! Estimates, in bytes, where another convention pays. The figures are fitted to zlib and Lua.

use pareir_analysis::has_frame_pointer;
use pareir_ir::{AttrKind, Body, Context, GlobalId, Module, Table};

use super::calls::{Calls, Pointer, Site, first_pointer};

/// A function gains from a convention more if its neighbours have it, so each choice is repeated.
const ROUNDS: usize = 3;

/// What a call gains if the pointer is in the kept register already.
const POINTER_IN_PLACE: i32 = 3;
/// What it gains if the caller has to keep the pointer somewhere anyway.
const POINTER_KEPT_ANYWAY: i32 = 2;
/// What it loses if the caller has to save the register for this call, or cannot jump.
const POINTER_SAVED: i32 = -4;
/// A callee that passes the pointer on need not move it. A leaf only has longer instructions.
const POINTER_INSIDE: i32 = 2;
const LEAST_POINTER_GAIN: i32 = 3;

/// What a call gains if the callee keeps the registers.
const PRESERVED_AT_CALL: i32 = 4;
const PRESERVED_AT_CALL_IF_EAGER: i32 = 7;
/// Pushing and popping every register that C's convention leaves to the caller.
const SAVING_ALL: i32 = 24;
/// A function that calls no other saves a register or two, and more the longer it is.
const SAVING_FEW: i32 = 4;
const INSTRUCTIONS_PER_SAVING_BYTE: i32 = 3;

pub(super) struct Gains<'a> {
    pub(super) cx: &'a Context,
    pub(super) module: &'a Module,
    pub(super) calls: &'a Calls,
    pub(super) is_eager: bool,
}

impl Gains<'_> {
    /// The functions whose first pointer is best passed in a kept register, each with its index.
    pub(super) fn kept_pointers(&self, candidates: &[GlobalId]) -> Vec<(GlobalId, usize)> {
        let with_pointer =
            |&id: &GlobalId| Some((id, first_pointer(self.cx, self.body(id).signature(self.cx))?));
        let all = Vec::from_iter(candidates.iter().filter_map(with_pointer));
        let mut chosen = all.clone();
        for _ in 0..ROUNDS {
            let is_chosen = self.set_of(chosen.iter().map(|&(id, _)| id));
            chosen = all.clone();
            chosen.retain(|&(id, _)| self.pointer_gain(id, &is_chosen) >= LEAST_POINTER_GAIN);
        }
        chosen
    }

    fn pointer_gain(&self, function: GlobalId, is_chosen: &Table<GlobalId, bool>) -> i32 {
        let at_site = |site: &Site| {
            let makes_other_calls = self.calls.made_by(site.caller).len() > 1;
            match site.call.first_pointer {
                Some(Pointer::PassedOn) if is_chosen[site.caller] => POINTER_IN_PLACE,
                _ if site.call.is_tail => POINTER_SAVED,
                Some(Pointer::PassedOn) if makes_other_calls => POINTER_KEPT_ANYWAY,
                Some(Pointer::Favourite) => POINTER_KEPT_ANYWAY,
                _ => POINTER_SAVED,
            }
        };
        let made = self.calls.made_by(function);
        let needs_register = |site: &&Site| site.callee.is_some_and(|callee| is_chosen[callee]);
        let passes_own = |site: &&Site| site.call.first_pointer == Some(Pointer::PassedOn);
        let (with_own, with_other): (Vec<&Site>, Vec<&Site>) =
            made.iter().filter(needs_register).partition(passes_own);
        let inside = match made {
            [] => -POINTER_INSIDE,
            _ if with_other.len() > with_own.len() => 0,
            _ => POINTER_INSIDE,
        };
        self.calls.sites_of(function).iter().map(at_site).sum::<i32>() + inside
    }

    /// The functions that had best keep their callers' registers.
    pub(super) fn preserving_functions(&self, candidates: &[GlobalId]) -> Vec<GlobalId> {
        let mut chosen = Vec::new();
        for _ in 0..ROUNDS {
            let is_chosen = self.set_of(chosen.iter().copied());
            chosen = candidates.to_vec();
            chosen.retain(|&id| self.preserving_gain(id) > self.preserving_cost(id, &is_chosen));
        }
        chosen
    }

    fn preserving_gain(&self, function: GlobalId) -> i32 {
        let sites = self.calls.sites_of(function).iter();
        let sites_that_go_on =
            sites.filter(|site| !site.call.is_tail && !site.call.is_last).count();
        let each = if self.is_eager { PRESERVED_AT_CALL_IF_EAGER } else { PRESERVED_AT_CALL };
        each * sites_that_go_on as i32
    }

    fn preserving_cost(&self, function: GlobalId, is_chosen: &Table<GlobalId, bool>) -> i32 {
        let cx = self.cx;
        let body = self.body(function);
        let overwrites_all = |site: &Site| {
            !site.call.is_last && !site.callee.is_some_and(|callee| is_chosen[callee])
        };
        let code_bytes = if self.calls.made_by(function).iter().any(overwrites_all) {
            SAVING_ALL
        } else {
            let length = pareir_analysis::code(cx, body).count() as i32;
            (SAVING_FEW + length / INSTRUCTIONS_PER_SAVING_BYTE).min(SAVING_ALL)
        };

        // An unwind entry lists each saved register, and without a frame pointer each push and pop.
        let attributes = body.signature(cx).function;
        let has_unwind_entry =
            attributes.has(cx, AttrKind::UwTable) || !attributes.has(cx, AttrKind::NoUnwind);
        match (has_unwind_entry, has_frame_pointer(cx, attributes)) {
            (false, _) => code_bytes,
            (true, true) => code_bytes * 5 / 3,
            (true, false) => code_bytes * 7 / 2,
        }
    }

    fn body(&self, function: GlobalId) -> &Body {
        &self.module.globals[function].definition().expect("it has a body").body
    }

    fn set_of(&self, functions: impl Iterator<Item = GlobalId>) -> Table<GlobalId, bool> {
        let mut is_member = Table::filled(self.module.globals.len(), false);
        functions.for_each(|id| is_member[id] = true);
        is_member
    }
}
