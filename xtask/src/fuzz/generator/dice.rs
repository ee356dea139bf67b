//! Random choices that can be made again with one of them changed.

use fastrand::Rng;

#[derive(Clone)]
pub(super) struct Dice {
    rng: Rng,
    details_drawn: usize,
    changed_detail: Option<usize>,
}

impl Dice {
    pub(super) fn new(seed: u64) -> Dice {
        Dice { rng: Rng::with_seed(seed), details_drawn: 0, changed_detail: None }
    }

    pub(super) fn fork(&mut self) -> Dice {
        Dice::new(self.rng.u64(..))
    }

    /// Dice that fall as these would, but for one detail.
    pub(super) fn with_changed_detail(&self, detail: usize) -> Dice {
        Dice { changed_detail: Some(detail), ..self.clone() }
    }

    pub(super) fn details_drawn(&self) -> usize {
        self.details_drawn
    }

    /// Takes one number from the stream whatever `count` is, so that twins stay in step.
    pub(super) fn below(&mut self, count: usize) -> usize {
        self.rng.u32(..) as usize % count
    }

    pub(super) fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub(super) fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    /// A choice that a near-copy may make differently. It must not decide what is drawn later.
    pub(super) fn detail(&mut self, count: usize) -> usize {
        let is_changed = self.changed_detail == Some(self.details_drawn);
        self.details_drawn += 1;
        (self.below(count) + usize::from(is_changed)) % count
    }
}
