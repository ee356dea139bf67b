//! Doubly linked lists of ids.

use crate::Id;
use crate::body::room_for;

#[derive(Clone, Copy)]
pub(super) struct Chain<Item> {
    pub(super) first: Option<Item>,
    pub(super) last: Option<Item>,
}

impl<Item> Default for Chain<Item> {
    fn default() -> Self {
        Self { first: None, last: None }
    }
}

/// The neighbours of each item that is in some chain.
pub(super) struct Links<Item> {
    neighbours: Vec<Option<Neighbours<Item>>>,
}

#[derive(Clone, Copy)]
struct Neighbours<Item> {
    previous: Option<Item>,
    next: Option<Item>,
}

impl<Item: Id> Links<Item> {
    pub(super) fn with_len(len: usize) -> Self {
        let mut links = Self { neighbours: Vec::with_capacity(room_for(len)) };
        links.resize(len);
        links
    }

    pub(super) fn resize(&mut self, len: usize) {
        self.neighbours.resize(len, None);
    }

    pub(super) fn contains(&self, item: Item) -> bool {
        self.neighbours[item.index()].is_some()
    }

    pub(super) fn next(&self, item: Item) -> Option<Item> {
        self.neighbours[item.index()]?.next
    }

    pub(super) fn iter(&self, chain: &Chain<Item>) -> impl Iterator<Item = Item> + use<'_, Item> {
        std::iter::successors(chain.first, |&item| self.next(item))
    }

    /// Inserts `item` before `next`, or at the end.
    #[inline]
    pub(super) fn insert(&mut self, chain: &mut Chain<Item>, item: Item, next: Option<Item>) {
        let previous = self.backward_link(chain, next).replace(item);
        *self.forward_link(chain, previous) = Some(item);
        self.neighbours[item.index()] = Some(Neighbours { previous, next });
    }

    #[inline]
    pub(super) fn remove(&mut self, chain: &mut Chain<Item>, item: Item) {
        let Neighbours { previous, next } = *self.linked(item);
        self.neighbours[item.index()] = None;
        *self.forward_link(chain, previous) = next;
        *self.backward_link(chain, next) = previous;
    }

    fn linked(&mut self, item: Item) -> &mut Neighbours<Item> {
        self.neighbours[item.index()].as_mut().expect("an erased item cannot be edited")
    }

    fn forward_link<'a>(
        &'a mut self,
        chain: &'a mut Chain<Item>,
        from: Option<Item>,
    ) -> &'a mut Option<Item> {
        from.map_or(&mut chain.first, |item| &mut self.linked(item).next)
    }

    fn backward_link<'a>(
        &'a mut self,
        chain: &'a mut Chain<Item>,
        from: Option<Item>,
    ) -> &'a mut Option<Item> {
        from.map_or(&mut chain.last, |item| &mut self.linked(item).previous)
    }
}
