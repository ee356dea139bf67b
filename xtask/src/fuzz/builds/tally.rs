//! What was drawn, and how often the size passes fired. Draws that they leave alone show nothing.

use std::collections::{BTreeMap, BTreeSet};

use super::configuration::Configuration;
use super::{Draw, Route};
use crate::table;

/// The passes that the draws of [`Route::Compile`] are aimed at.
const COMPILE_PASSES: &[&str] = &["outline", "merge-functions"];

/// The passes that the draws of [`Route::Link`] are aimed at. Its table shows the others too.
const LINK_PASSES: &[&str] = &["outline", "merge-functions"];

/// Passes of a link that act on only some targets, so that only all draws together count.
const LINK_PASSES_OF_SOME_TARGETS: &[&str] = &["conventions"];

/// Each of those passes must fire in one of this many draws: of all, of each target and of each clang.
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
    LinkOption,
}

pub(super) enum Verdict {
    /// The draw passed, and these passes fired.
    Passed(Vec<String>),
    Failed,
    NoBaseline,
}

#[derive(Default)]
struct Row {
    draws: u64,
    /// In how many draws each pass fired.
    fired: BTreeMap<String, u64>,
    failed: u64,
    no_baseline: u64,
}

#[derive(Default)]
pub(super) struct Tally {
    rows: BTreeMap<(Section, String), Row>,
}

impl Tally {
    pub(super) fn count(&mut self, configuration: &Configuration, draw: &Draw, verdict: &Verdict) {
        let mut keys = vec![
            (Section::All, "All".to_owned()),
            (Section::Target, configuration.machine.name().to_owned()),
            (Section::Clang, format!("clang {}", configuration.clang.0)),
            (Section::Language, configuration.language().to_uppercase()),
            (Section::Level, format!("`{}`", configuration.level)),
        ];
        let flags = configuration.flags.iter();
        keys.extend(flags.map(|flag| (Section::Flag, format!("`{}`", flag.options))));
        if configuration.route != Route::Compile {
            let options = draw.pareir_options.iter();
            keys.extend(options.map(|option| (Section::LinkOption, format!("`{option}`"))));
        }
        for key in keys {
            self.rows.entry(key).or_default().count(verdict);
        }
    }

    /// Prints the table, and says whether the run passed.
    pub(super) fn report(&self, route: Route) -> bool {
        let aimed_at = if route == Route::Compile { COMPILE_PASSES } else { LINK_PASSES };
        let mut passes: BTreeSet<&str> = aimed_at.iter().copied().collect();
        if route != Route::Compile {
            passes.extend(self.rows.values().flat_map(|row| row.fired.keys()).map(String::as_str));
        }
        let pass_headings: Vec<_> = passes.iter().map(|pass| format!("`{pass}`")).collect();
        let mut headings = vec!["Built with", "Draws"];
        headings.extend(pass_headings.iter().map(String::as_str));
        headings.extend(["Failed", "No baseline"]);
        table::heading("The draws, and in how many of them each pass fired.", &headings);

        let mut complaints = Vec::new();
        for ((section, name), row) in &self.rows {
            let mut cells = vec![name.clone(), row.draws.to_string()];
            cells.extend(passes.iter().map(|pass| row.firings(pass).to_string()));
            cells.extend([row.failed.to_string(), row.no_baseline.to_string()]);
            table::row(&cells);
            // Under some flags, leaving the code alone is the right answer.
            if *section <= Section::Clang {
                let counts_all = *section == Section::All && route != Route::Compile;
                let further = if counts_all { LINK_PASSES_OF_SOME_TARGETS } else { &[] };
                complaints.extend(row.rare_passes(&[aimed_at, further].concat()).map(|pass| {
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
                for pass in fired {
                    *self.fired.entry(pass.clone()).or_default() += 1;
                }
            }
            Verdict::Failed => self.failed += 1,
            Verdict::NoBaseline => self.no_baseline += 1,
        }
    }

    fn firings(&self, pass: &str) -> u64 {
        self.fired.get(pass).copied().unwrap_or(0)
    }

    fn rare_passes(&self, passes: &[&'static str]) -> impl Iterator<Item = &'static str> {
        let least = if self.draws < SAMPLE { 0 } else { self.draws / RAREST_FIRING };
        passes.iter().copied().filter(move |pass| self.firings(pass) < least)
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
