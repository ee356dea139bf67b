//! Gives each group its partition.
//!
//! Each group has a rank, which comes from its name. A run of groups that is too large is cut
//! before its group of lowest rank, and so on in both halves:
//!
//! ```text
//! rank   -  7  2  9  5  8       With room for 4, the run is cut at rank 2,
//! size   1  2  1  2  3  1       and its second half at rank 5.
//!        [--]  [--]  [--]
//! ```
//!
//! So whether there is a cut before a group depends only on the groups between the nearest lower
//! ranks on both sides, and an edit moves no cut that is further away.

use pareir_ir::{GlobalId, Module, Table};

use super::groups::Group;
use super::{Partition, PartitionCount};

/// In instructions. Partitions average half of this, and only a single group can be larger.
/// Smaller ones would relink a little sooner, but starting lld for each would slow a cold link.
const MAX_PARTITION_SIZE: usize = 4500;

/// The home of each symbol, and the partitions.
pub(super) fn assign(
    module: &Module,
    groups: Vec<Group>,
    count: PartitionCount,
) -> (Table<GlobalId, Option<usize>>, Vec<Partition>) {
    let new_partition = |identity, class| Partition { identity, class, ..Partition::default() };
    let mut partitions = Vec::new();
    let mut homes = Table::filled(module.globals.len(), None);
    let mut settle = |group: &Group, index| {
        group.members.iter().for_each(|&member| homes[member] = Some(index));
    };
    match count {
        PartitionCount::Exactly(count) => {
            let count = count.get() as u64;
            for run in groups.chunk_by(|left, right| left.class == right.class) {
                let first = partitions.len();
                let class = run[0].class;
                let identity = |number| number + (u64::from(class) << 32);
                partitions.extend((0..count).map(|number| new_partition(identity(number), class)));
                run.iter().for_each(|group| settle(group, first + (group.hash % count) as usize));
            }
        }
        PartitionCount::Automatic => {
            let kind = |group: &Group| (group.class, group.holds_locations);
            for run in groups.chunk_by(|left, right| kind(left) == kind(right)) {
                for (group, is_first) in run.iter().zip(cuts(run)) {
                    if is_first {
                        partitions.push(new_partition(group.hash, group.class));
                    }
                    settle(group, partitions.len() - 1);
                }
            }
        }
    }
    for (id, &home) in homes.iter() {
        if let Some(home) = home {
            partitions[home].definitions.push(id);
        }
    }
    (homes, partitions)
}

/// Larger groups rank lower, so that a run of tiny ones is not cut into crumbs. The size is rounded
/// so that few edits change a rank.
fn rank(group: &Group) -> u64 {
    group.hash / group.size.next_power_of_two() as u64
}

/// Says for each group whether it starts a partition.
fn cuts(groups: &[Group]) -> Vec<bool> {
    let mut offsets = vec![0];
    for group in groups {
        offsets.push(offsets[offsets.len() - 1] + group.size);
    }
    let mut is_first = vec![true; groups.len()];
    // The groups that have met no lower rank on their right yet. Their ranks rise.
    let mut open = Vec::<usize>::new();
    for end in 1..=groups.len() {
        let is_closed = |&mut index: &mut usize| {
            groups.get(end).is_none_or(|next| rank(next) < rank(&groups[index]))
        };
        while let Some(index) = open.pop_if(is_closed) {
            let start = open.last().copied().unwrap_or(0);
            is_first[index] = offsets[end] - offsets[start] > MAX_PARTITION_SIZE;
        }
        open.push(end);
    }
    is_first
}

#[cfg(test)]
mod tests {
    use super::{Group, MAX_PARTITION_SIZE, cuts, rank};

    fn cut_by_halving(groups: &[Group], is_first: &mut [bool]) {
        is_first[0] = true;
        let size: usize = groups.iter().map(|group| group.size).sum();
        let lowest = (1..groups.len()).min_by_key(|&index| rank(&groups[index]));
        if let Some(lowest) = lowest.filter(|_| size > MAX_PARTITION_SIZE) {
            cut_by_halving(&groups[..lowest], &mut is_first[..lowest]);
            cut_by_halving(&groups[lowest..], &mut is_first[lowest..]);
        }
    }

    #[test]
    fn one_sweep_cuts_as_halving_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 1..200 {
            let group = |_| Group {
                hash: random.u64(..),
                size: random.usize(..9000) >> random.u32(..10),
                holds_locations: false,
                class: 0,
                members: Vec::new(),
            };
            let groups = Vec::from_iter((0..count).map(group));
            let mut expected = vec![false; count];
            cut_by_halving(&groups, &mut expected);
            assert_eq!(cuts(&groups), expected);
        }
    }
}
