//! Finds the functions that are equal once the functions that they call are folded.

use pareir_ir::{Context, GlobalId, Linkage};
use rustc_hash::FxHashMap;

use super::census::{Candidate, Cell, Census};
use super::groups::groups_by;
use super::policy::{Binding, Policy};
use super::{Fate, Member, Merge, Redirect, partition};
use crate::Driver;

/// A linker that folds identical code would have needed no stub, so one that stays in the
/// program must replace this many times its size.
const LASTING_STUB_FACTOR: u32 = 4;

pub(super) fn find(cx: &Context, _: &dyn Driver, census: &Census, policy: &Policy) -> Vec<Merge> {
    let families = census.families.iter().enumerate();
    let nodes: Vec<(usize, &Candidate)> = families
        .flat_map(|(number, family)| family.iter().map(move |it| (number, it)))
        .filter(|(_, it)| {
            // The first member of a class must be its host, or give its body up to a new one.
            it.binding == Binding::Exact
                || (it.can_be_alias && !it.usage.is_aliased)
                || is_worth_a_stub(cx, policy, it, true)
        })
        .collect();
    let foldable = nodes.iter().enumerate().filter(|(_, it)| it.1.binding != Binding::Unknown);
    let node_of: FxHashMap<GlobalId, usize> = foldable.map(|(node, it)| (it.1.id, node)).collect();

    // Callees count as equal until they prove otherwise, which lets recursive functions fold.
    let (mut first_with, mut classes, mut callees) = (FxHashMap::default(), Vec::new(), Vec::new());
    for (node, &(family, candidate)) in nodes.iter().enumerate() {
        let mut called = Vec::new();
        let cells = candidate.cells.iter().zip(&candidate.form.holes).map(|(&cell, hole)| {
            let callee = match cell {
                Cell::Symbol(id, _) if hole.is_callee => node_of.get(&id),
                _ => None,
            };
            called.extend(callee);
            callee.is_none().then_some(cell)
        });
        classes.push(*first_with.entry((family, Vec::from_iter(cells))).or_insert(node));
        callees.push(called);
    }
    let classes = partition::refine(classes, &callees);
    let groups = groups_by(nodes.iter().map(|it| it.1).zip(classes), |it| it.1).into_iter();
    groups.filter_map(|it| fold(cx, policy, it.into_iter().map(|it| it.0).collect())).collect()
}

/// Calls always go to the host, since their callers may have been found equal on that ground.
fn fold(cx: &Context, policy: &Policy, mut class: Vec<&Candidate>) -> Option<Merge> {
    class.sort_by_key(|it| (it.binding != Binding::Exact, !has_own_address(it), !it.is_needed()));
    let mut is_address_free = true;
    let mut members = Vec::new();
    for (position, candidate) in class.iter().enumerate() {
        let is_host = position == 0 && candidate.binding == Binding::Exact;
        let redirect = if is_host || candidate.binding == Binding::Unknown {
            Redirect::Nothing
        } else if candidate.is_unnamed_addr && !candidate.usage.is_frozen {
            Redirect::Everything
        } else {
            Redirect::Calls
        };
        let is_replaced = redirect == Redirect::Everything;
        let is_unused = is_replaced || !candidate.usage.is_address_taken;
        let fate = if is_host {
            Fate::Host
        } else if !candidate.is_needed() || (is_replaced && candidate.linkage.is_local()) {
            Fate::Erased
        } else if candidate.can_be_alias
            && (is_replaced || !candidate.usage.is_aliased)
            && (is_address_free || !has_own_address(candidate))
        {
            Fate::Alias
        } else {
            let lasts = !(is_unused && candidate.linkage == Linkage::LinkOnceOdr);
            if is_worth_a_stub(cx, policy, candidate, lasts) { Fate::Stub } else { Fate::Kept }
        };
        is_address_free &=
            !(matches!(fate, Fate::Host | Fate::Alias) && has_own_address(candidate));
        members.push(Member { id: candidate.id, fate, redirect, arguments: Vec::new() });
    }
    let moves_calls = (members.iter().zip(&class))
        .any(|(member, it)| member.redirect != Redirect::Nothing && it.usage.calls > 0);
    let frees_a_body = members.iter().filter(|it| it.fate != Fate::Kept).count() > 1;
    (moves_calls || frees_a_body).then_some(Merge {
        members,
        parameters: Vec::new(),
        own_calls: Vec::new(),
    })
}

/// Whether a program may tell its address from that of another such function.
fn has_own_address(candidate: &Candidate) -> bool {
    !candidate.is_unnamed_addr && candidate.is_needed()
}

fn is_worth_a_stub(cx: &Context, policy: &Policy, candidate: &Candidate, lasts: bool) -> bool {
    let signature = &cx[candidate.signature];
    let stub = policy.model.stub(cx, signature.function, signature.params.len(), []);
    let least = if lasts { stub * LASTING_STUB_FACTOR } else { stub + 1 };
    candidate.form.can_forward && (!policy.weighs_cost || candidate.form.bytes >= least)
}
