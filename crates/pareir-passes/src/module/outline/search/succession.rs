//! Finds the functions of the last run again in this one.

use std::collections::VecDeque;
use std::iter;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::module::outline::sequence::TokenSequence;

/// Gives the new number of each `old` sequence that is still there, and the numbers of the other
/// `new` ones. Sites must stay in order, so a function that overtook others counts as new.
pub(super) fn inherit(
    old: &[TokenSequence],
    new: &mut [TokenSequence],
) -> (Vec<Option<u32>>, Vec<u32>) {
    // Only functions without a name can share a body.
    let mut by_body = FxHashMap::<_, VecDeque<usize>>::default();
    for (number, sequence) in old.iter().enumerate() {
        by_body.entry(Arc::as_ptr(&sequence.measures)).or_default().push_back(number);
    }
    let matches = new.iter().enumerate().filter_map(|(number, sequence)| {
        let earlier = by_body.get_mut(&Arc::as_ptr(&sequence.measures))?.pop_front()?;
        sequence.reads_as(&old[earlier]).then_some((earlier, number))
    });
    let matches = Vec::from_iter(matches);

    let mut numbers = vec![None; old.len()];
    let mut is_new = vec![true; new.len()];
    for (earlier, number) in longest_ascending(&matches) {
        new[number].inherit_from(&old[earlier]);
        numbers[earlier] = Some(number as u32);
        is_new[number] = false;
    }
    (numbers, (0..new.len() as u32).filter(|&number| is_new[number as usize]).collect())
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
