//! Chooses the repeats to outline, the most valuable first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use super::draft::draft;
use super::group::{Group, Matcher};
use super::search::Repeat;
use super::text::{Site, Text};

/// How often, on average, an instruction may be compared with its copies.
const COMPARISONS_PER_INSTRUCTION: usize = 16;
const FREE_COMPARISONS: usize = 1 << 20;

/// A repeat's worth can only fall as others take its sites, so it is worked out again only when
/// it comes to the top.
pub(super) fn select(matcher: &mut Matcher, repeats: &[Repeat]) -> Vec<Group> {
    let mut taken = Taken::new(matcher.texts);
    let mut budget = FREE_COMPARISONS + taken.flags.len() * COMPARISONS_PER_INSTRUCTION;
    let mut queue: BinaryHeap<_> =
        repeats.iter().enumerate().map(|(index, it)| (it.gain, Reverse(index))).collect();
    let mut groups = Vec::new();
    while let Some((_, key @ Reverse(index))) = queue.pop() {
        let Repeat { ref sites, length, .. } = repeats[index];
        // Close is good enough, and saves working most repeats out twice.
        let runner_up = queue.peek().map_or(0, |&(gain, _)| gain - gain / 8);
        let sites = taken.free_among(sites, length);
        let Some(draft) = draft(matcher.texts, matcher.prices, &repeats[index], &sites) else {
            continue;
        };
        if draft.gain < runner_up {
            queue.push((draft.gain, key));
            continue;
        }
        let Some(left) = budget.checked_sub(draft.sites.len() * length) else { continue };
        budget = left;
        let Some(group) = matcher.group(&draft.sites, length) else { continue };
        if group.gain < runner_up {
            queue.push((group.gain, key));
            continue;
        }
        group.sites.iter().for_each(|&site| taken.take(site, length));
        // The copies that were left out may make a group of their own.
        queue.push((group.gain, key));
        groups.push(group);
    }
    groups
}

/// A flag for each position of each function.
struct Taken {
    flags: Vec<bool>,
    starts: Vec<usize>,
}

impl Taken {
    fn new(texts: &[Text]) -> Self {
        let mut starts = vec![0];
        for text in texts {
            starts.push(starts[starts.len() - 1] + text.candidates().letters.len());
        }
        Self { flags: vec![false; starts[texts.len()]], starts }
    }

    fn range(&self, site: Site, length: usize) -> Range<usize> {
        let start = self.starts[site.function as usize] + site.start as usize;
        start..start + length
    }

    fn take(&mut self, site: Site, length: usize) {
        let range = self.range(site, length);
        self.flags[range].fill(true);
    }

    /// Those of `sites` that overlap nothing chosen and not each other.
    fn free_among(&self, sites: &[Site], length: usize) -> Vec<Site> {
        let mut free = Vec::<Site>::new();
        for &site in sites {
            if free.last().is_none_or(|last| !last.overlaps(site, length))
                && !self.flags[self.range(site, length)].contains(&true)
            {
                free.push(site);
            }
        }
        free
    }
}
