//! What was drawn, and how often the size passes fired. Draws that they leave alone show nothing.

use std::collections::BTreeMap;

use super::configuration::Configuration;

const PASSES: [&str; 2] = ["outline", "merge-functions"];

/// Each pass must fire in one of this many draws: of all, of each target and of each clang.
const RAREST_FIRING: u64 = 8;

/// At most one of this many draws may fail without pareir.
const COMMONEST_BASELINE_FAILURE: u64 = 50;

/// Fewer draws than this say nothing about a share.
const SAMPLE: u64 = 50;

/// The sections of the table, in order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Section {
    All,
    Target,
    Clang,
    Language,
    Level,
    Flag,
}

pub(super) enum Verdict {
    /// The draw passed, and these passes fired.
    Passed(Vec<&'static str>),
    Failed,
    NoBaseline,
}

#[derive(Default)]
struct Row {
    draws: u64,
    fired: [u64; PASSES.len()],
    failed: u64,
    no_baseline: u64,
}

#[derive(Default)]
pub(super) struct Tally {
    rows: BTreeMap<(Section, String), Row>,
}

impl Tally {
    pub(super) fn count(&mut self, configuration: &Configuration, verdict: &Verdict) {
        let mut keys = vec![
            (Section::All, "All".to_owned()),
            (Section::Target, configuration.machine.name().to_owned()),
            (Section::Clang, format!("clang {}", configuration.clang.0)),
            (Section::Language, configuration.language().to_uppercase()),
            (Section::Level, format!("`{}`", configuration.level)),
        ];
        let flags = configuration.flags.iter();
        keys.extend(flags.map(|flag| (Section::Flag, format!("`{}`", flag.options))));
        for key in keys {
            self.rows.entry(key).or_default().count(verdict);
        }
    }

    /// Prints the table, and says whether the run passed.
    pub(super) fn report(&self) -> bool {
        println!("| Built with | Draws | `outline` | `merge-functions` | Failed | No baseline |");
        println!("|---|---|---|---|---|---|");
        let mut complaints = Vec::new();
        for ((section, name), row) in &self.rows {
            let Row { draws, fired: [outlined, merged], failed, no_baseline } = row;
            println!("| {name} | {draws} | {outlined} | {merged} | {failed} | {no_baseline} |");
            // Under some flags, leaving the code alone is the right answer.
            if *section <= Section::Clang {
                complaints.extend(row.rare_passes().map(|pass| {
                    format!("{name}: {pass} fired in fewer than one of {RAREST_FIRING} draws")
                }));
            }
            if *section == Section::All {
                complaints.extend(row.complaints());
            }
        }
        for complaint in &complaints {
            println!("FAIL {complaint}");
        }
        complaints.is_empty()
    }
}

impl Row {
    fn count(&mut self, verdict: &Verdict) {
        self.draws += 1;
        match verdict {
            Verdict::Passed(fired) => {
                for (count, pass) in self.fired.iter_mut().zip(PASSES) {
                    *count += u64::from(fired.contains(&pass));
                }
            }
            Verdict::Failed => self.failed += 1,
            Verdict::NoBaseline => self.no_baseline += 1,
        }
    }

    fn rare_passes(&self) -> impl Iterator<Item = &'static str> {
        let least = if self.draws < SAMPLE { 0 } else { self.draws / RAREST_FIRING };
        let counts = PASSES.into_iter().zip(self.fired);
        counts.filter(move |(_, count)| *count < least).map(|(pass, _)| pass)
    }

    fn complaints(&self) -> Vec<String> {
        let Row { draws, failed, no_baseline, .. } = *self;
        let mut complaints = Vec::new();
        if failed > 0 {
            complaints.push(format!("pareir broke {failed} of {draws} builds"));
        }
        if no_baseline * COMMONEST_BASELINE_FAILURE > draws {
            complaints.push(format!("{no_baseline} of {draws} builds fail without pareir"));
        }
        complaints
    }
}
