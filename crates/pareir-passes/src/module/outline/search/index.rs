//! Keeps the top of the search's tree from one run to the next.
//!
//! A [`Node`] is a group of the search. A large one that splits at the next token has a node for
//! each part, and so finds only the repeat of its own length. Any other is a leaf, and has all the
//! repeats that start at its sites.
//!
//! What a group finds depends on its sites alone. So after an edit, only the nodes that lose or
//! gain a site are worked out again, and the result is that of a new search.

use std::cmp::Reverse;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::appraisal::Appraisal;
use super::succession::Renumbering;
use super::{Cursor, Key, LONGEST_EXACT, Prefix, Repeat, Search};
use crate::module::outline::sequence::Site;

/// Nodes by the token that their sites read last.
#[derive(Default)]
pub(super) struct Parts(IndexMap<Key, Node, FxBuildHasher>);

#[derive(Default)]
pub(super) struct Node {
    /// In order.
    sites: Vec<Site>,
    has_lost_sites: bool,
    repeats: Vec<Repeat>,
    /// `None` in a leaf.
    parts: Option<Box<Parts>>,
}

impl Parts {
    pub(super) fn nodes(&self) -> impl Iterator<Item = &Node> {
        self.0.values()
    }

    pub(super) fn nodes_mut(&mut self) -> impl Iterator<Item = &mut Node> {
        self.0.values_mut()
    }

    /// The nodes that have lost sites or gain some of `added`, each with what it gains.
    pub(super) fn outdated<Added>(
        &mut self,
        added: impl IntoIterator<Item = (Key, Added)>,
    ) -> impl Iterator<Item = (&mut Node, Vec<Added>)> {
        self.0.retain(|_, node| !node.sites.is_empty());
        let mut gains = Vec::from_iter(self.0.values().map(|_| Vec::new()));
        for (key, item) in added {
            let entry = self.0.entry(key);
            let position = entry.index();
            entry.or_default();
            gains.resize_with(self.0.len(), Vec::new);
            gains[position].push(item);
        }
        self.0
            .values_mut()
            .zip(gains)
            .filter(|(node, gain)| node.has_lost_sites || !gain.is_empty())
    }
}

impl Node {
    /// Drops the sites of the functions that changed, and gives the others their new numbers.
    pub(super) fn renumber(&mut self, renumbering: &Renumbering) {
        let Renumbering { numbers, affected: Some(affected) } = renumbering else { return };
        let first = self.sites.partition_point(|site| site.function < *affected.start());
        if self.sites.get(first).is_none_or(|site| !affected.contains(&site.function)) {
            return;
        }
        let renumber = |site: &mut Site| {
            numbers[site.function as usize].map(|number| site.function = number).is_some()
        };
        let old_count = self.sites.len();
        self.sites.retain_mut(renumber);
        self.has_lost_sites = self.sites.len() < old_count;
        for repeat in &mut self.repeats {
            repeat.sites.retain_mut(renumber);
        }
        for part in self.parts.iter_mut().flat_map(|parts| parts.nodes_mut()) {
            part.renumber(renumbering);
        }
    }

    /// Takes in `added`, which are in order and have read `prefix` and then this node's token.
    pub(super) fn update(&mut self, search: Search, mut added: Vec<Cursor>, prefix: Prefix) {
        self.sites.extend(added.iter().map(|cursor| cursor.site()));
        if self.sites.len() > added.len() {
            self.sites.sort();
        }
        self.has_lost_sites = false;
        self.repeats.clear();

        let own_prefix = self.prefix_if_branching(search, prefix);
        let keeps_parts = own_prefix.is_some() && self.parts.is_some();
        if !keeps_parts {
            self.parts = None;
            if added.len() < self.sites.len() {
                added = search.cursors_after(&self.sites, prefix.length + 1);
            }
        }
        let Some(own_prefix) = own_prefix else {
            self.repeats = search.explore(&mut added, prefix);
            return;
        };

        self.repeats.extend(self.own_repeat(search, &added, own_prefix));
        search.advance_all(&mut added, own_prefix.length);
        let with_keys = added.into_iter().filter_map(|cursor| Some((cursor.key?, cursor)));
        for (part, gain) in self.parts.get_or_insert_default().outdated(with_keys) {
            part.update(search, gain, own_prefix);
        }
    }

    /// `prefix` and this node's token, unless the node is a leaf. Most large groups show at their
    /// first few sites that they split, so this reads no more than it must.
    fn prefix_if_branching(&self, search: Search, mut prefix: Prefix) -> Option<Prefix> {
        let length = prefix.length + 1;
        if self.sites.len() < search.smallest_branch || length >= LONGEST_EXACT {
            return None;
        }
        let cursors =
            |length| self.sites.iter().map(move |&site| search.cursor_after(site, length));
        let first = cursors(length).next()?;
        search.extend(&mut prefix, first);
        let is_pruned = search.is_last_length(prefix)
            || (super::all_preceded_by_same_token(cursors(length))
                && search.is_better_from_before(first, length));
        (!is_pruned && !super::all_read_same_token(cursors(length + 1))).then_some(prefix)
    }

    /// Most groups that are this short cannot pay, which three of their sites show.
    fn own_repeat(&self, search: Search, added: &[Cursor], prefix: Prefix) -> Option<Repeat> {
        let mut appraisal = Appraisal::default();
        let cursor_at = |index: usize| search.cursor_after(self.sites[index], prefix.length);
        let boundary = appraisal.screen(search, self.sites.len(), cursor_at, prefix)?;
        if added.len() == self.sites.len() {
            appraisal.price(search, added, prefix, boundary);
        } else {
            let cursors = search.cursors_after(&self.sites, prefix.length);
            appraisal.price(search, &cursors, prefix, boundary);
        }
        appraisal.best
    }

    /// Orders the nodes of first tokens by their content alone, the largest first.
    pub(super) fn rank(&self) -> (Reverse<usize>, Option<Site>) {
        (Reverse(self.sites.len()), self.sites.first().copied())
    }

    /// Those of this node and of all below it, by their first site and their length.
    pub(super) fn all_repeats(&self) -> Vec<&Repeat> {
        let mut repeats = Vec::new();
        let mut pending = vec![self];
        while let Some(node) = pending.pop() {
            repeats.extend(&node.repeats);
            pending.extend(node.parts.iter().flat_map(|parts| parts.nodes()));
        }
        // The order of the keys differs from run to run.
        repeats.sort_by_cached_key(|repeat| (repeat.sites[0], repeat.length));
        repeats
    }

    pub(super) fn may_have_repeats(&self) -> bool {
        !self.repeats.is_empty() || self.parts.is_some()
    }
}
