//! Chooses the repeats to outline, the most valuable first.
//!
//! Repeats overlap, and each instruction can go to only one. A repeat at the top of the queue gets
//! an [`Estimate`] over its sites that are still free. If that is still about the best, it takes
//! them, and is checked against the IR with the rest of its batch. Otherwise it queues again.

use std::iter;
use std::ops::Range;

use super::estimate::{Estimate, estimate};
use super::group::{Comparison, Group, Matcher, Refusals};
use super::memo::{Memo, Regions};
use super::queue::Queue;
use super::search::Repeat;
use super::sequence::{Site, TokenSequence};

/// How often, on average, an instruction may be compared with its copies.
const COMPARISONS_PER_INSTRUCTION: usize = 16;
/// Comparisons on top of those, so that a small module never runs out.
const FREE_COMPARISONS: usize = 1 << 20;

/// How many estimates are checked at a time, in parallel.
const BATCH: usize = 32;

/// What one selection leaves for the next.
#[derive(Default)]
pub(super) struct Findings {
    estimates: Memo<Option<Estimate>>,
    comparisons: Memo<Comparison>,
}

/// A repeat's worth can only fall as others take its sites, so it is worked out again only when
/// it comes to the top. There are `findings` if the pass may run again.
pub(super) fn select(
    matcher: Matcher,
    repeats: &[&Repeat],
    findings: Option<&mut Findings>,
) -> (Vec<Group>, Refusals) {
    let taken = Taken::new(matcher.sequences);
    let mut selection = Selection {
        matcher,
        repeats,
        findings,
        budget: FREE_COMPARISONS + taken.flags.len() * COMPARISONS_PER_INSTRUCTION,
        taken,
        queue: Queue::new(repeats.iter().map(|repeat| repeat.gain)),
        passed_over: Vec::new(),
    };
    let mut groups = Vec::new();
    let mut refusals = Refusals::new();
    while selection.queue.best_gain().is_some() {
        let picks = Vec::from_iter(iter::from_fn(|| selection.pick()).take(BATCH));
        for (pick, comparison) in picks.iter().zip(selection.compare(&picks)) {
            let length = repeats[pick.repeat].length;
            let group = comparison.into_group(&pick.sites, length, &mut refusals);
            groups.extend(selection.settle(pick, group));
        }
        selection.reconsider();
    }
    if let Some(Findings { estimates, comparisons }) = selection.findings {
        estimates.forget_unused();
        comparisons.forget_unused();
    }
    (groups, refusals)
}

struct Selection<'a> {
    matcher: Matcher<'a>,
    repeats: &'a [&'a Repeat],
    findings: Option<&'a mut Findings>,
    queue: Queue,
    taken: Taken,
    /// How many more instructions may be compared with their copies.
    budget: usize,
    passed_over: Vec<PassedOver>,
}

/// A repeat that had lost sites when its turn came in this batch.
struct PassedOver {
    repeat: usize,
    gain: u64,
    sites_left: usize,
}

/// An estimate, which holds its sites until it is checked.
struct Pick {
    repeat: usize,
    sites: Vec<Site>,
    /// If the checked group gains less than this, other repeats come first.
    least_gain: u64,
}

impl Selection<'_> {
    fn pick(&mut self) -> Option<Pick> {
        loop {
            let (index, queued_gain) = self.queue.pop()?;
            let repeat = self.repeats[index];
            // Close is good enough, and saves working most repeats out twice.
            let runner_up = self.queue.best_gain().map_or(0, |gain| gain - gain / 8);
            let free = Vec::from_iter(self.taken.free_among(repeat));
            match self.estimate(repeat, &free) {
                Some(Estimate { rows, gain }) if gain >= runner_up => {
                    let sites = Vec::from_iter(rows.into_iter().map(|row| free[row]));
                    let Some(left) = self.budget.checked_sub(sites.len() * repeat.length) else {
                        continue;
                    };
                    self.budget = left;
                    self.taken.set(&sites, repeat.length, true);
                    // A second check costs far more than a second estimate.
                    return Some(Pick { repeat: index, sites, least_gain: runner_up / 2 });
                }
                Some(Estimate { gain, .. }) => self.queue.raise(index, gain),
                None => {}
            }
            if free.len() < repeat.sites.len() {
                let sites_left = free.len();
                self.passed_over.push(PassedOver { repeat: index, gain: queued_gain, sites_left });
            }
        }
    }

    fn estimate(&mut self, repeat: &Repeat, free: &[Site]) -> Option<Estimate> {
        let Matcher { sequences, prices, .. } = self.matcher;
        let Some(findings) = self.findings.as_mut().filter(|_| free.len() > 1) else {
            return estimate(sequences, prices, repeat, free);
        };
        let regions = Regions::new(sequences, free, repeat.length);
        findings.estimates.find(&regions).unwrap_or_else(|| {
            let answer = estimate(sequences, prices, repeat, free);
            findings.estimates.keep(regions, answer.clone());
            answer
        })
    }

    /// Checks each of `picks` against the IR.
    fn compare(&mut self, picks: &[Pick]) -> Vec<Comparison> {
        let Self { matcher, repeats, .. } = *self;
        let length = |pick: &Pick| repeats[pick.repeat].length;
        let compare = |pick: &Pick| matcher.compare(&pick.sites, length(pick));
        let Some(Findings { comparisons, .. }) = self.findings else {
            return matcher.driver.parallel_map(picks, compare);
        };
        let regions = |pick: &Pick| Regions::new(matcher.sequences, &pick.sites, length(pick));
        let mut known = Vec::from_iter(picks.iter().map(|pick| comparisons.find(&regions(pick))));
        let missing = Vec::from_iter((0..picks.len()).filter(|&index| known[index].is_none()));
        let answers = matcher.driver.parallel_map(&missing, |&index| compare(&picks[index]));
        for (index, answer) in missing.into_iter().zip(answers) {
            comparisons.keep(regions(&picks[index]), answer.clone());
            known[index] = Some(answer);
        }
        known.into_iter().flatten().collect()
    }

    /// Frees the sites of `pick`, and takes those of its checked `group` if that gains enough.
    fn settle(&mut self, pick: &Pick, group: Option<Group>) -> Option<Group> {
        let length = self.repeats[pick.repeat].length;
        self.taken.set(&pick.sites, length, false);
        let group = group?;
        // Even if the group is chosen, the copies that were left out may make a group of their own.
        self.queue.raise(pick.repeat, group.sharing.gain);
        if group.sharing.gain < pick.least_gain {
            return None;
        }
        self.taken.set(&group.sites, length, true);
        Some(group)
    }

    /// Gives another turn to the repeats that lost sites to a pick that then gave them up.
    fn reconsider(&mut self) {
        for PassedOver { repeat, gain, sites_left } in self.passed_over.drain(..) {
            let mut free = self.taken.free_among(self.repeats[repeat]);
            let has_regained_sites = free.nth(sites_left.max(1)).is_some();
            if has_regained_sites {
                self.queue.raise(repeat, gain);
            }
        }
    }
}

/// Which instructions belong to a chosen region.
struct Taken {
    /// One for each position of each function.
    flags: Vec<bool>,
    /// Where the flags of each function start.
    starts: Vec<usize>,
}

impl Taken {
    fn new(sequences: &[TokenSequence]) -> Self {
        let mut starts = vec![0];
        for sequence in sequences {
            starts.push(starts[starts.len() - 1] + sequence.candidates().insts.len());
        }
        Self { flags: vec![false; starts[sequences.len()]], starts }
    }

    fn range(&self, site: Site, length: usize) -> Range<usize> {
        let start = self.starts[site.function as usize] + site.start as usize;
        start..start + length
    }

    fn set(&mut self, sites: &[Site], length: usize, is_taken: bool) {
        for &site in sites {
            let range = self.range(site, length);
            self.flags[range].fill(is_taken);
        }
    }

    /// The sites that overlap nothing chosen and not each other.
    fn free_among(&self, &Repeat { ref sites, length, .. }: &Repeat) -> impl Iterator<Item = Site> {
        let mut last = None::<Site>;
        sites.iter().copied().filter(move |&site| {
            let is_free = last.is_none_or(|last| !last.overlaps(site, length))
                && !self.flags[self.range(site, length)].contains(&true);
            if is_free {
                last = Some(site);
            }
            is_free
        })
    }
}
