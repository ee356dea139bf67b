//! Chooses the definitions that a partition gets a copy of.

use indexmap::IndexMap;
use pareir_ir::{
    Align, AttrKind, AttrSet, ConstKind, Context, Global, GlobalId, Linkage, Module, Table,
    UnnamedAddr,
};
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::records::Records;
use super::symbols::{constant_value, is_used_list, variable_of};
use super::ties::Ties;
use super::uses::{Reference, Uses};
use super::{Partition, Purpose};
use crate::merge::program::is_emitted;

/// The most instructions that a callee may have to be copied, by how its caller is built.
const LIMIT_FOR_SIZE: usize = 35;
const LIMIT_FOR_SPEED: usize = 200;

/// How much of its limit a copy passes on to what it uses.
const DECAY_PERCENT: usize = 65;

const MAX_CONSTANT_BYTES: u64 = 512;

/// Says for each symbol whether one partition defines it. The others are declarations, the lists
/// that are rebuilt in each partition, and definitions that every user gets a copy of.
pub(super) fn symbols_with_a_home(
    cx: &Context,
    module: &Module,
    purpose: Purpose,
    ties: &Ties,
    records: &Records,
) -> Table<GlobalId, bool> {
    let merges_strings = purpose == Purpose::GenerateCode && cx[module.target].triple.has_aliases();
    let has_home = |(id, global): (GlobalId, &Global)| {
        let is_annotation = global.linkage.is_local()
            && global.section.is_some_and(|section| &cx[section] == b"llvm.metadata");
        let is_copied = is_annotation || (merges_strings && is_mergeable_string(cx, global));
        let is_bound = ties.is_tied[id] || records.mentions(id);
        is_emitted(global) && !is_used_list(cx, global) && (is_bound || !is_copied)
    };
    module.globals.iter().map(has_home).collect()
}

/// Whether the linker folds all copies of the symbol into one.
fn is_mergeable_string(cx: &Context, global: &Global) -> bool {
    let Some(value) = constant_value(global) else { return false };
    let ConstKind::Bytes(text) = &cx[value].kind else { return false };
    global.linkage == Linkage::Private
        && global.unnamed_addr == Some(UnnamedAddr::Global)
        && global.thread_local.is_none()
        && global.section.is_none()
        && global.align.is_none_or(|align| align == Align::ONE)
        && variable_of(global).is_some_and(|variable| variable.sanitizers.is_empty())
        && text.split_last().is_some_and(|(&last, rest)| last == 0 && !rest.contains(&0))
}

pub(super) fn choose(
    cx: &Context,
    module: &Module,
    purpose: Purpose,
    uses: &Table<GlobalId, Uses>,
    ties: &Ties,
    homes: &Table<GlobalId, Option<usize>>,
    partitions: &mut [Partition],
) {
    let allows_interposition = (module.flags(cx))
        .any(|(key, value)| key == b"SemanticInterposition" && value.as_int(cx) != Some(0));
    let mut use_counts = Table::filled(module.globals.len(), 0);
    for reference in uses.values().iter().flat_map(|uses| &uses.references) {
        use_counts[reference.symbol] += reference.calls + u32::from(reference.takes_address);
    }
    let chooser =
        Chooser { cx, module, purpose, uses, use_counts, ties, homes, allows_interposition };
    partitions.par_iter_mut().enumerate().for_each(|(index, partition)| {
        partition.copies = chooser.copies_for(index, &partition.definitions);
    });
}

struct Chooser<'a> {
    cx: &'a Context,
    module: &'a Module,
    purpose: Purpose,
    uses: &'a Table<GlobalId, Uses>,
    use_counts: Table<GlobalId, u32>,
    ties: &'a Ties,
    homes: &'a Table<GlobalId, Option<usize>>,
    allows_interposition: bool,
}

impl Chooser<'_> {
    fn copies_for(&self, index: usize, definitions: &[GlobalId]) -> Vec<GlobalId> {
        // Each copy, with the highest limit that it has passed on.
        let mut copies = IndexMap::<GlobalId, usize, FxBuildHasher>::default();
        let mut pending = Vec::from_iter(definitions.iter().rev().map(|&id| (id, self.limit(id))));
        while let Some((user, limit)) = pending.pop() {
            for &reference in &self.uses[user].references {
                let used = reference.symbol;
                if self.homes[used] == Some(index) || !self.is_worth_a_copy(reference, limit) {
                    continue;
                }
                let is_always_inlined = self.attributes(used).has(self.cx, AttrKind::AlwaysInline);
                let rest = if is_always_inlined { limit } else { limit * DECAY_PERCENT / 100 };
                if copies.get(&used).is_none_or(|&earlier| earlier < rest) {
                    copies.insert(used, rest);
                    pending.push((used, rest));
                }
            }
        }
        copies.into_keys().collect()
    }

    fn attributes(&self, id: GlobalId) -> AttrSet {
        let function = self.module.globals[id].function();
        function.map_or(AttrSet::EMPTY, |function| self.cx[function.signature].function)
    }

    fn limit(&self, user: GlobalId) -> usize {
        let attributes = self.attributes(user);
        if attributes.has(self.cx, AttrKind::OptNone) {
            0
        } else if attributes.has_any(self.cx, &[AttrKind::MinSize, AttrKind::OptSize]) {
            LIMIT_FOR_SIZE
        } else if self.module.globals[user].function().is_some() {
            LIMIT_FOR_SPEED
        } else {
            // Code that reads this variable may go on to read the constants that it points to.
            1
        }
    }

    fn is_worth_a_copy(&self, reference: Reference, limit: usize) -> bool {
        let cx = self.cx;
        let id = reference.symbol;
        let global = &self.module.globals[id];
        if !global.is_definition() {
            return false;
        }
        if self.homes[id].is_none() {
            return global.linkage.is_local() || !self.ties.is_immobile[id];
        }
        if self.purpose != Purpose::Optimize
            || self.ties.is_immobile[id]
            || self.is_interposable(global)
        {
            return false;
        }
        let Some(definition) = global.definition() else {
            let layout = self.module.target.layout_of(cx, global.value_type);
            let is_small = layout.is_some_and(|layout| layout.size <= MAX_CONSTANT_BYTES);
            return limit > 0 && is_small && constant_value(global).is_some();
        };
        let attributes = self.attributes(id);
        let never_inlined = [AttrKind::NoInline, AttrKind::Naked, AttrKind::PresplitCoroutine];
        let is_wanted = self.fits(id, limit) || attributes.has(cx, AttrKind::AlwaysInline);
        reference.calls > 0
            && is_wanted
            && !attributes.has_any(cx, &never_inlined)
            && definition.body.address_taken_blocks().next().is_none()
    }

    /// Whether `function` has at most `limit` instructions once LLVM has inlined the local
    /// functions that only it calls, and only once. A copy would give those a second caller.
    fn fits(&self, function: GlobalId, limit: usize) -> bool {
        let will_be_inlined = |reference: &&Reference| {
            let callee = reference.symbol;
            reference.calls == 1
                && self.use_counts[callee] == 1
                && self.module.globals[callee].linkage.is_local()
                && !self.attributes(callee).has(self.cx, AttrKind::NoInline)
        };
        let mut size = 0;
        let mut pending = vec![function];
        while let Some(id) = pending.pop() {
            size += self.uses[id].size;
            if size > limit {
                return false;
            }
            let inlined = self.uses[id].references.iter().filter(will_be_inlined);
            pending.extend(inlined.map(|reference| reference.symbol));
        }
        true
    }

    fn is_interposable(&self, global: &Global) -> bool {
        match global.linkage {
            Linkage::Private | Linkage::Internal => false,
            Linkage::External | Linkage::LinkOnceOdr | Linkage::WeakOdr => {
                self.allows_interposition && !global.dso_local
            }
            _ => true,
        }
    }
}
