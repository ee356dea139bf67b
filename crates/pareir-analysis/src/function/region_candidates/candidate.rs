//! Regions as runs of positions, grown one instruction at a time.

use std::iter;
use std::ops::Range;

use super::RegionCandidates;
use crate::Region;

/// A run of positions that no earlier code branches into. It is a region once it also holds all the
/// branches to its blocks: see [`RegionCandidates::is_region`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Candidate {
    start: u32,
    end: u32,
    /// The position after the last branch into the run, which has one entry once it ends here or later.
    closes_at: u32,
    outputs: u32,
}

impl Candidate {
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
    /// An empty candidate, if a region may begin at `position`.
    #[inline]
    pub fn start_at(&self, position: usize) -> Option<Candidate> {
        let start = position as u32;
        self.can_cut_before(position).then_some(Candidate {
            start,
            end: start,
            closes_at: 0,
            outputs: 0,
        })
    }

    /// `candidate` with one more instruction, unless neither that nor any longer one is a region.
    #[inline]
    pub fn grow(&self, mut candidate: Candidate) -> Option<Candidate> {
        let positions = candidate.positions();
        let tokenized = self.insts.get(positions.end)?;
        if tokenized.token.is_none() || positions.len() == Candidate::MAX_LENGTH {
            return None;
        }
        if let Some(branches) = tokenized.branches.filter(|_| !positions.is_empty()) {
            if branches.first < candidate.start {
                return None;
            }
            candidate.closes_at = candidate.closes_at.max(branches.last + 1);
        }
        let mentions = self.mentions_at(positions.end).iter();
        candidate.outputs += u32::from(tokenized.users.is_some());
        candidate.outputs -=
            mentions.filter(|mention| mention.retires_since > candidate.start).count() as u32;
        candidate.end += 1;
        Some(candidate)
    }

    /// Whether the candidate has one entry, and all of a block's phis or none.
    #[inline]
    pub fn is_region(&self, candidate: Candidate) -> bool {
        candidate.closes_at <= candidate.end && self.can_cut_before(candidate.end as usize)
    }

    /// The instructions at these positions, block by block.
    pub fn region(&self, positions: Range<usize>) -> Region {
        let blocks = self.insts[positions].chunk_by(|_, next| !next.starts_block);
        Region { pieces: blocks.map(|block| block[0].inst..=block[block.len() - 1].inst).collect() }
    }

    /// The longest region from the first position, then from where that ends, and so on.
    pub fn longest_regions(&self) -> impl Iterator<Item = Candidate> {
        let mut next = 0;
        iter::from_fn(move || {
            let longest = (next..self.insts.len()).find_map(|start| {
                let candidates =
                    iter::successors(self.start_at(start), |&longer| self.grow(longer));
                candidates.skip(1).filter(|&longer| self.is_region(longer)).last()
            })?;
            next = longest.positions().end;
            Some(longest)
        })
    }

    #[inline]
    fn can_cut_before(&self, position: usize) -> bool {
        self.insts.get(position).is_none_or(|tokenized| tokenized.starts_block || !tokenized.is_phi)
    }
}
