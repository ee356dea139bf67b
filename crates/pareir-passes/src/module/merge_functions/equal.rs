//! Finds the functions that are equal once the functions that they call are folded.

use pareir_ir::{Context, GlobalId, Linkage};
use rustc_hash::FxHashMap;

use super::census::{Candidate, Cell, Census};
use super::groups::groups_by;
use super::policy::{Policy, Resolution};
use super::{Fate, Member, Merge, Redirect, partition};
use crate::Driver;

/// A linker that folds identical code would have needed no stub, so one that stays in the
/// program must replace this many times its size.
const LASTING_STUB_FACTOR: u32 = 4;
/// Such a linker also folds the stubs of one host. With this many, the one that is left weighs
/// little against what they save without that linker.
const MANY_STUBS: usize = 32;

/// A function that may be folded, as a node of the graph of calls among such functions.
struct Node<'a> {
    family: usize,
    candidate: &'a Candidate,
}

pub(super) fn find(cx: &Context, _: &dyn Driver, census: &Census, policy: &Policy) -> Vec<Merge> {
    let mut nodes = Vec::new();
    for (family, candidates) in census.families.iter().enumerate() {
        let foldable = candidates.iter().filter(|candidate| can_lead(cx, policy, candidate));
        nodes.extend(foldable.map(|candidate| Node { family, candidate }));
    }
    let classes = classes_of_equals(&nodes);
    let candidates = nodes.iter().map(|node| node.candidate);
    let groups = groups_by(candidates.zip(classes), |&(_, class)| class);
    let merges = groups.into_iter().filter_map(|group| {
        let class = group.into_iter().map(|(candidate, _)| candidate);
        fold(cx, policy, class.collect())
    });
    merges.collect()
}

/// The first member of a class must be its host, or give its body up to a new one.
fn can_lead(cx: &Context, policy: &Policy, candidate: &Candidate) -> bool {
    candidate.resolution == Resolution::Exact
        || (candidate.can_be_alias && !candidate.usage.is_aliased)
        || is_worth_a_stub(cx, policy, candidate, true)
}

/// A number for each node, which is the same for equal functions. Callees count as equal until
/// they prove otherwise, which lets recursive functions fold.
fn classes_of_equals(nodes: &[Node]) -> Vec<usize> {
    let candidates = nodes.iter().map(|node| node.candidate).enumerate();
    let known = candidates.filter(|(_, candidate)| candidate.resolution != Resolution::Unknown);
    let node_of: FxHashMap<GlobalId, usize> =
        known.map(|(node, candidate)| (candidate.id, node)).collect();

    let mut first_with = FxHashMap::default();
    let mut classes = Vec::new();
    let mut callees = Vec::new();
    for (node, &Node { family, candidate }) in nodes.iter().enumerate() {
        let mut called = Vec::new();
        let cells = candidate.cells.iter().zip(&candidate.form.holes).map(|(&cell, hole)| {
            let callee = match cell {
                Cell::Symbol(id, _) if hole.is_callee => node_of.get(&id),
                _ => None,
            };
            called.extend(callee);
            callee.is_none().then_some(cell)
        });
        let all_but_callees = (family, Vec::from_iter(cells));
        classes.push(*first_with.entry(all_but_callees).or_insert(node));
        callees.push(called);
    }
    partition::refine(classes, &callees)
}

/// Calls always go to the host, since their callers may have been found equal on that ground.
fn fold(cx: &Context, policy: &Policy, mut class: Vec<&Candidate>) -> Option<Merge> {
    // The best host comes first.
    class.sort_by_key(|candidate| {
        (
            candidate.resolution != Resolution::Exact,
            !has_own_address(candidate),
            !candidate.is_needed(),
        )
    });
    let mut is_address_free = true;
    let mut members = Vec::new();
    for (position, candidate) in class.iter().enumerate() {
        let is_host = position == 0 && candidate.resolution == Resolution::Exact;
        let redirect = if is_host || candidate.resolution == Resolution::Unknown {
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
            let is_costly = lasts && class.len() < MANY_STUBS;
            if is_worth_a_stub(cx, policy, candidate, is_costly) { Fate::Stub } else { Fate::Kept }
        };
        is_address_free &=
            !(matches!(fate, Fate::Host | Fate::Alias) && has_own_address(candidate));
        members.push(Member { id: candidate.id, fate, redirect, arguments: Vec::new() });
    }
    let moves_calls = members.iter().zip(&class).any(|(member, candidate)| {
        member.redirect != Redirect::Nothing && candidate.usage.calls > 0
    });
    let frees_a_body = members.iter().filter(|member| member.fate != Fate::Kept).count() > 1;
    (moves_calls || frees_a_body).then_some(Merge {
        members,
        parameters: Vec::new(),
        own_calls: Vec::new(),
        // A breakpoint finds a function that is only called at its calls, and any other by its symbol.
        renames_host: policy.renames && !class[0].is_needed(),
    })
}

/// Whether a program may tell the function's address from that of another such function.
fn has_own_address(candidate: &Candidate) -> bool {
    !candidate.is_unnamed_addr && candidate.is_needed()
}

/// `is_costly` says whether the stub stays in the linked program, as one of few.
fn is_worth_a_stub(cx: &Context, policy: &Policy, candidate: &Candidate, is_costly: bool) -> bool {
    let signature = &cx[candidate.signature];
    let stub = policy.model.stub(cx, signature.function, signature.params.len(), []);
    let least = if is_costly { stub * LASTING_STUB_FACTOR } else { stub + 1 };
    candidate.form.can_forward && (!policy.weighs_cost || candidate.form.bytes >= least)
}
