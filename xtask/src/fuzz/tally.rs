//! How often each pass fired. A run in which one hardly does shows nothing about it.

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::iter::ParallelIterator;

use super::pipelines::{PASSES, Trial};

/// Each pass must fire in one of this many programs: 500 of the default 22,000.
const RAREST: u64 = 44;

#[derive(Default)]
pub(super) struct Tally {
    programs: u64,
    pub(super) failures: u64,
    /// Trials on programs that `opt -O2` breaks by itself.
    pub(super) judged_without_o2: u64,
    /// By pass, the programs in which it fired alone, and those in which it fired at all.
    fired: BTreeMap<&'static str, [u64; 2]>,
}

impl Tally {
    pub(super) fn count(&mut self, alone: &Trial, mixed: &Trial) {
        self.programs += 1;
        for (pass, _) in PASSES {
            let counts = self.fired.entry(pass).or_default();
            counts[0] += u64::from(alone.fired.contains(pass));
            counts[1] += u64::from(alone.fired.contains(pass) || mixed.fired.contains(pass));
        }
    }

    pub(super) fn sum(tallies: impl ParallelIterator<Item = Result<Tally>>) -> Result<Tally> {
        tallies.try_reduce(Tally::default, |mut total, part| {
            total.programs += part.programs;
            total.failures += part.failures;
            total.judged_without_o2 += part.judged_without_o2;
            for (pass, [alone, at_all]) in part.fired {
                let counts = total.fired.entry(pass).or_default();
                *counts = [counts[0] + alone, counts[1] + at_all];
            }
            Ok(total)
        })
    }
}

/// Prints the table, and says whether the run passed.
pub(super) fn report(csmith: &Tally, generated: &Tally) -> bool {
    let programs = csmith.programs + generated.programs;
    let mut failures = csmith.failures + generated.failures;
    println!("| Fired in | csmith | Of these, alone | Generated | Of these, alone |");
    println!("|---|---|---|---|---|");
    let mut rare = Vec::new();
    for (pass, _) in PASSES {
        let [c, ours] =
            [csmith, generated].map(|tally| tally.fired.get(pass).copied().unwrap_or_default());
        println!("| `{pass}` | {} | {} | {} | {} |", c[1], c[0], ours[1], ours[0]);
        if c[1] + ours[1] < programs / RAREST {
            rare.push(pass);
        }
    }
    for pass in rare {
        println!("FAIL {pass} fired in fewer than one of {RAREST} programs");
        failures += 1;
    }
    println!(
        "{} csmith programs and {} generated modules: {failures} failures; `opt -O2` could not judge {} trials",
        csmith.programs,
        generated.programs,
        csmith.judged_without_o2 + generated.judged_without_o2
    );
    failures == 0
}
