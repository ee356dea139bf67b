//! Finds the functions of the last run again in this one.

use std::cmp::Reverse;
use std::iter;
use std::ops::RangeInclusive;

use crate::module::outline::sequence::TokenSequence;

/// The new number of each function of the last run. The numbers ascend, so that sites stay in order.
pub(super) struct Renumbering {
    /// `None` if the function changed or is gone.
    pub(super) numbers: Vec<Option<u32>>,
    /// Every function outside this range of old numbers keeps its number.
    pub(super) affected: Option<RangeInclusive<u32>>,
}

/// Gives each `new` sequence its serial, and lists those that are not among the `old` ones. Sites
/// must stay in order, so a function that overtook others counts as new.
pub(super) fn inherit(
    old: &[TokenSequence],
    new: &mut [TokenSequence],
    last_serial: &mut u64,
) -> (Renumbering, Vec<u32>) {
    // Functions without a name can have one predecessor, which only one of them may succeed.
    let matches = new.iter().zip(0u32..);
    let matches = matches.filter_map(|(new, number)| Some((new.predecessor?, Reverse(number))));
    let matches = Vec::from_iter(matches);

    let mut numbers = vec![None; old.len()];
    let mut serials = vec![None; new.len()];
    for (earlier, Reverse(number)) in longest_ascending(&matches) {
        numbers[earlier as usize] = Some(number);
        serials[number as usize] = Some(old[earlier as usize].serial);
    }
    let mut added = Vec::new();
    for ((sequence, serial), number) in new.iter_mut().zip(serials).zip(0..) {
        sequence.serial = serial.unwrap_or_else(|| {
            added.push(number);
            *last_serial += 1;
            *last_serial
        });
    }

    let mut moved = (0..old.len() as u32).filter(|&old| numbers[old as usize] != Some(old));
    let affected = moved.next().map(|first| first..=moved.next_back().unwrap_or(first));
    (Renumbering { numbers, affected }, added)
}

/// A longest ascending subsequence of `items`, from its end.
fn longest_ascending<Item: Copy + Ord>(items: &[Item]) -> impl Iterator<Item = Item> {
    // For each length, the position of the least item that ends a subsequence of that length.
    let mut ends: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(items.len());
    for (position, item) in items.iter().enumerate() {
        let length = ends.partition_point(|&end| items[end] < *item);
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = position,
            None => ends.push(position),
        }
    }
    iter::successors(ends.last().copied(), move |&position| previous[position])
        .map(|position| items[position])
}

#[cfg(test)]
mod tests {
    use super::longest_ascending;

    #[test]
    fn an_item_that_moved_is_the_only_one_left_out() {
        for items in [[9, 1, 2, 3], [1, 2, 3, 0], [1, 9, 2, 3]] {
            assert_eq!(Vec::from_iter(longest_ascending(&items)), [3, 2, 1]);
        }
    }
}
