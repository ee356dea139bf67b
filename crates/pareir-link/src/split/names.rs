//! Names private variables and unnamed symbols without a counter, which any edit could shift.
//!
//! A constant with several users is named by its content, so that it keeps its name as users come
//! and go. Any other is named by its first user and its place there, so that it keeps its name as
//! its content changes.

use pareir_ir::digest::Digest;
use pareir_ir::{ConstKind, Context, Global, GlobalId, Label, Linkage, Module, Table, UnnamedAddr};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::symbols::{constant_value, name_of, variable_of};
use super::ties::Ties;
use super::uses::Uses;

/// Says for each symbol whether it is a Rust `Location`: a file's name, a line and a column. One
/// moved line changes many of them, so they are kept apart from their users.
pub(super) fn panic_locations(cx: &Context, module: &Module, ties: &Ties) -> Table<GlobalId, bool> {
    let value_of = |global: &Global| {
        let is_anonymous =
            global.linkage == Linkage::Private && global.unnamed_addr == Some(UnnamedAddr::Global);
        Some(&cx[constant_value(global).filter(|_| is_anonymous)?].kind)
    };
    let is_file_name = |value: &ConstKind| {
        let only_member = value.parts().first().map(|&member| &cx[member].kind);
        matches!(only_member.unwrap_or(value), ConstKind::Bytes(text)
            if text.ends_with(b".rs") || text.ends_with(b".rs\0"))
    };
    let is_location = |global: &Global| {
        let Some(&[file, position]) = value_of(global).map(ConstKind::parts) else { return false };
        let ConstKind::Global(file) = cx[file].kind else { return false };
        matches!(&cx[position].kind, ConstKind::Bytes(bytes) if matches!(bytes.len(), 12 | 16))
            && value_of(&module.globals[file]).is_some_and(is_file_name)
    };
    module.globals.iter().map(|(id, global)| !ties.is_tied[id] && is_location(global)).collect()
}

/// Whether the name is one that a compiler made up, and that no symbol table shows.
pub(super) fn is_made_up(cx: &Context, global: &Global) -> bool {
    let name = name_of(cx, global);
    let is_hidden = global.linkage == Linkage::Private || name.starts_with(b".");
    let is_comdat_key = global.comdat.is_some() && global.comdat == global.label.name();
    let is_plain_data = variable_of(global).is_some() && !name.starts_with(b"llvm.");
    name.is_empty() || (global.linkage.is_local() && is_hidden && is_plain_data && !is_comdat_key)
}

pub(super) fn rename(
    cx: &Context,
    module: &mut Module,
    uses: &Table<GlobalId, Uses>,
    ties: &Ties,
    locations: &Table<GlobalId, bool>,
    has_home: &Table<GlobalId, bool>,
) {
    let needs_name =
        |&(id, global): &(GlobalId, &Global)| is_made_up(cx, global) && !ties.is_named_in_text[id];
    let nameless = Vec::from_iter(module.symbols().filter(needs_name).map(|(id, _)| id));
    let mut is_nameless = Table::filled(module.globals.len(), false);
    for &id in &nameless {
        is_nameless[id] = true;
        // Digests cover the labels that a constant mentions, and must not see the old ones.
        module.globals[id].label = Label::Number(0);
    }
    let mut user_counts = Table::filled(module.globals.len(), 0u32);
    for symbol in uses.values().iter().flat_map(Uses::symbols) {
        user_counts[symbol] += 1;
    }

    let mut namer = Namer { uses, locations, is_nameless, hashes: FxHashMap::default() };
    let is_shared_constant = |&id: &GlobalId| {
        let is_shared = user_counts[id] > 1 || !has_home[id];
        is_shared && !locations[id] && constant_value(&module.globals[id]).is_some()
    };
    let shared = Vec::from_iter(nameless.iter().copied().filter(is_shared_constant));
    let named_by_content = namer.name_by_content(cx, module, &shared);
    for (id, global) in module.symbols() {
        if global.label.name().is_some() && !uses[id].references.is_empty() {
            namer.name_used_by(id, xxh3_64(name_of(cx, global)));
        }
    }
    for (id, hash) in named_by_content {
        namer.name_used_by(id, hash);
    }
    namer.name_unused(cx, module, &nameless);

    let kept = module.symbols().filter(|(_, global)| name_of(cx, global).starts_with(b"anon."));
    let mut taken = FxHashSet::from_iter(kept.map(|(_, global)| global.label));
    // Each search for a free name goes on where the last one for the same hash ended.
    let mut steps = FxHashMap::default();
    for id in nameless {
        let hash = namer.hashes[&id];
        let candidates = steps.entry(hash).or_insert(0u64..).map(|step| hash.wrapping_add(step));
        let mut labels = candidates.map(|hash| Label::Name(cx.name(format!("anon.{hash:016x}"))));
        module.globals[id].label = labels.find(|&label| taken.insert(label)).expect("one is free");
    }
}

struct Namer<'a> {
    uses: &'a Table<GlobalId, Uses>,
    locations: &'a Table<GlobalId, bool>,
    is_nameless: Table<GlobalId, bool>,
    hashes: FxHashMap<GlobalId, u64>,
}

impl Namer<'_> {
    fn name(&mut self, id: GlobalId, hash: u64) {
        self.is_nameless[id] = false;
        self.hashes.insert(id, hash);
    }

    /// Names those of `constants` whose content no other has, and returns them.
    fn name_by_content(
        &mut self,
        cx: &Context,
        module: &Module,
        constants: &[GlobalId],
    ) -> Vec<(GlobalId, u64)> {
        let with_hash = |&id: &GlobalId| (id, self.content_hash(cx, module, id));
        let mut named: Vec<(GlobalId, u64)> = constants.par_iter().map(with_hash).collect();
        let mut counts = FxHashMap::<u64, u32>::default();
        for &(_, hash) in &named {
            *counts.entry(hash).or_default() += 1;
        }
        named.retain(|(_, hash)| counts[hash] == 1);
        named.iter().for_each(|&(id, hash)| self.name(id, hash));
        named
    }

    /// Covers the initializer, and the strings that it points to.
    fn content_hash(&self, cx: &Context, module: &Module, id: GlobalId) -> u64 {
        let is_short_leaf = |&used: &GlobalId| {
            let uses = &self.uses[used];
            module.globals[used].label.name().is_none()
                && uses.references.is_empty()
                && uses.size <= 1
        };
        let symbols = [id].into_iter().chain(self.uses[id].symbols().filter(is_short_leaf));
        let values = symbols.flat_map(|symbol| module.globals[symbol].constants());
        let digests = values.filter_map(|value| Digest::of_initializer(cx, module, value));
        digests.fold(0, |hash, digest| xxh3_64_with_seed(&digest.bits().to_le_bytes(), hash))
    }

    /// Names all that `user` leads to and that has no name yet.
    fn name_used_by(&mut self, user: GlobalId, hash: u64) {
        let uses = self.uses;
        let mut pending = vec![(user, hash)];
        while let Some((user, user_hash)) = pending.pop() {
            // Locations are counted apart, so that a new string renames none of them.
            let mut ordinals = [0u64, 1 << 32];
            for used in uses[user].symbols() {
                if self.is_nameless[used] {
                    let ordinal = &mut ordinals[usize::from(self.locations[used])];
                    let hash = xxh3_64_with_seed(&ordinal.to_le_bytes(), user_hash);
                    *ordinal += 1;
                    self.name(used, hash);
                    pending.push((used, hash));
                }
            }
        }
    }

    /// Names the rest by content, and those of equal content by their order.
    fn name_unused(&mut self, cx: &Context, module: &Module, symbols: &[GlobalId]) {
        let mut counts = FxHashMap::<u64, u64>::default();
        for &id in symbols {
            if self.is_nameless[id] {
                let content = self.content_hash(cx, module, id);
                let count = counts.entry(content).or_default();
                let hash = xxh3_64_with_seed(&content.to_le_bytes(), *count);
                *count += 1;
                self.name(id, hash);
                self.name_used_by(id, hash);
            }
        }
    }
}
