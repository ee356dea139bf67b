//! The repeats that wait for a turn, by gain.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Holds each repeat at most once. With more turns than that, repeats that contend for the same
/// sites would multiply each other's turns.
pub(super) struct Queue {
    /// Gains with their repeats. An entry that disagrees with `gains` is stale; the top one never is.
    heap: BinaryHeap<(u64, Reverse<usize>)>,
    /// The gain of each repeat that waits.
    gains: Vec<Option<u64>>,
}

impl Queue {
    pub(super) fn new(gains: impl Iterator<Item = u64> + Clone) -> Self {
        let heap =
            gains.clone().enumerate().map(|(repeat, gain)| (gain, Reverse(repeat))).collect();
        Self { heap, gains: gains.map(Some).collect() }
    }

    pub(super) fn best_gain(&self) -> Option<u64> {
        self.heap.peek().map(|&(gain, _)| gain)
    }

    /// The repeat that gains most, the first among equals, and its gain.
    pub(super) fn pop(&mut self) -> Option<(usize, u64)> {
        let (gain, Reverse(repeat)) = self.heap.pop()?;
        self.gains[repeat] = None;
        let is_stale =
            |&(gain, Reverse(next)): &(u64, Reverse<usize>)| self.gains[next] != Some(gain);
        while self.heap.peek().is_some_and(is_stale) {
            self.heap.pop();
        }
        Some((repeat, gain))
    }

    /// Queues `repeat`, unless it already waits with as much gain.
    pub(super) fn raise(&mut self, repeat: usize, gain: u64) {
        if self.gains[repeat] < Some(gain) {
            self.gains[repeat] = Some(gain);
            self.heap.push((gain, Reverse(repeat)));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::iter;

    use super::Queue;

    #[test]
    fn a_repeat_gets_one_turn_at_its_highest_gain() {
        let mut queue = Queue::new([5, 7, 7].into_iter());
        for (repeat, gain) in [(0, 9), (0, 9), (0, 6), (1, 2)] {
            queue.raise(repeat, gain);
        }
        assert_eq!(Vec::from_iter(iter::from_fn(|| queue.pop())), [(0, 9), (1, 7), (2, 7)]);
        assert_eq!(queue.best_gain(), None);
    }
}
