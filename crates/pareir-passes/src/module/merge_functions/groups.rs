//! Grouping in a fixed order.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// The sets of several items with equal keys, in the order of their first items.
pub(super) fn groups_by<Item, Key: Hash + Eq>(
    items: impl IntoIterator<Item = Item>,
    mut key: impl FnMut(&Item) -> Key,
) -> Vec<Vec<Item>> {
    let mut numbers = FxHashMap::default();
    let mut sizes = Vec::new();
    let numbered = Vec::from_iter(items.into_iter().map(|item| {
        let number = *numbers.entry(key(&item)).or_insert(sizes.len());
        sizes.resize(numbers.len(), 0);
        sizes[number] += 1;
        (number, item)
    }));
    let mut groups = Vec::from_iter(sizes.iter().map(|_| Vec::new()));
    for (number, item) in numbered {
        if sizes[number] > 1 {
            groups[number].push(item);
        }
    }
    groups.retain(|group| !group.is_empty());
    groups
}
