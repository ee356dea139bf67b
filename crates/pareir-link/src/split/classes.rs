//! Parts groups by class, where the caller wants functions compiled with different options.

use std::collections::BTreeMap;

use pareir_ir::{GlobalId, Table};
use rustc_hash::FxHashMap;

use super::groups::Group;
use super::ties::Ties;
use super::uses::Uses;

/// The groups of each class follow each other, in their old order. Class 0 comes first.
pub(super) fn separate(
    groups: Vec<Group>,
    classes: &Table<GlobalId, u8>,
    uses: &Table<GlobalId, Uses>,
    ties: &Ties,
) -> Vec<Group> {
    let mut cluster_classes = FxHashMap::from_iter([(ties.anchor_cluster(), 0)]);
    for &member in groups.iter().flat_map(|group| &group.members) {
        let agreed = cluster_classes.entry(ties.cluster(member)).or_insert(classes[member]);
        if *agreed != classes[member] {
            *agreed = 0;
        }
    }

    let mut separated = Vec::new();
    for (position, group) in groups.into_iter().enumerate() {
        // The first group holds the anchor, even if it has no members.
        let mut parts = BTreeMap::from_iter((position == 0).then_some((0, Vec::new())));
        for &member in &group.members {
            parts.entry(cluster_classes[&ties.cluster(member)]).or_default().push(member);
        }
        separated.extend(parts.into_iter().map(|(class, members)| Group {
            hash: group.hash ^ (u64::from(class) << CLASS_SHIFT),
            size: members.iter().map(|&member| uses[member].size).sum(),
            class,
            members,
            ..group
        }));
    }
    separated.sort_by_key(|group| group.class);
    separated
}

/// Where the class goes in a hash, so that the parts of one group have different ones.
const CLASS_SHIFT: u32 = 32;
