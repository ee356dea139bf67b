//! Regions as runs of positions, grown one instruction at a time.

use std::iter;
use std::ops::Range;

use super::RegionCandidates;
use crate::Region;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stretch {
    start: u32,
    end: u32,
    /// It has one entry once it ends here or later: this is after the last branch into it.
    closes_at: u32,
    outputs: u32,
}

impl Stretch {
    /// No region is longer, which bounds the work for each start.
    pub const MAX_LENGTH: usize = 2048;

    #[inline]
    pub fn positions(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// How many of its results are used outside.
    #[inline]
    pub fn outputs(self) -> usize {
        self.outputs as usize
    }
}

impl RegionCandidates {
    /// An empty stretch, if a region may begin at `position`.
    #[inline]
    pub fn start_at(&self, position: usize) -> Option<Stretch> {
        let start = position as u32;
        self.can_cut_before(position).then_some(Stretch {
            start,
            end: start,
            closes_at: 0,
            outputs: 0,
        })
    }

    /// One instruction longer, unless neither that nor any longer stretch is a region.
    #[inline]
    pub fn grow(&self, mut stretch: Stretch) -> Option<Stretch> {
        let positions = stretch.positions();
        let letter = self.letters.get(positions.end)?;
        if letter.token.is_none() || positions.len() == Stretch::MAX_LENGTH {
            return None;
        }
        if let Some(branches) = letter.branches.filter(|_| !positions.is_empty()) {
            if branches.first < stretch.start {
                return None;
            }
            stretch.closes_at = stretch.closes_at.max(branches.last + 1);
        }
        let mentions = self.mentions_at(positions.end).iter();
        stretch.outputs += u32::from(letter.users.is_some());
        stretch.outputs -= mentions.filter(|it| it.retires_since > stretch.start).count() as u32;
        stretch.end += 1;
        Some(stretch)
    }

    /// Whether the stretch has one entry, and all of a block's phis or none.
    #[inline]
    pub fn is_region(&self, stretch: Stretch) -> bool {
        stretch.closes_at <= stretch.end && self.can_cut_before(stretch.end as usize)
    }

    /// The instructions at these positions, block by block.
    pub fn region(&self, positions: Range<usize>) -> Region {
        let blocks = self.letters[positions].chunk_by(|_, next| !next.starts_block);
        Region { pieces: blocks.map(|it| it[0].inst..=it[it.len() - 1].inst).collect() }
    }

    /// The longest region from the first position, then from where that ends, and so on.
    pub fn longest_regions(&self) -> impl Iterator<Item = Stretch> {
        let mut next = 0;
        iter::from_fn(move || {
            let longest = (next..self.letters.len()).find_map(|start| {
                let stretches = iter::successors(self.start_at(start), |&it| self.grow(it));
                stretches.skip(1).filter(|&it| self.is_region(it)).last()
            })?;
            next = longest.positions().end;
            Some(longest)
        })
    }

    #[inline]
    fn can_cut_before(&self, position: usize) -> bool {
        self.letters.get(position).is_none_or(|letter| letter.starts_block || !letter.is_phi)
    }
}
