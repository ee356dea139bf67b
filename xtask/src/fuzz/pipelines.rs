//! Choosing passes for a program, and running them.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use fastrand::Rng;

use super::Subject;
use crate::pareir::Pareir;

/// Each pass with the options to try.
pub(super) const PASSES: &[(&str, &[&str])] = &[
    ("common-gep", &["", "", "<no-hoist>", "<no-speculate>", "<no-separate-constants>"]),
    ("drop-unwind-tables", &[""]),
    ("frame-pointers", &[""]),
    ("global-dce", &[""]),
    ("infer-attributes", &[""]),
    ("localize", &[""]),
    ("logical-sroa", &[""]),
    ("loop-idiom", &[""]),
    ("lower-structured", &[""]),
    ("mem2reg", &[""]),
    ("merge-constants", &[""]),
    ("merge-functions", &["", "<no-cost>", "<no-cost>"]),
    ("outline", &["", "<no-cost>", "<no-cost>"]),
    ("propagate-arguments", &[""]),
    ("simplify-globals", &[""]),
    ("sroa", &[""]),
    ("tidy", &[""]),
];

/// One run of pareir on a program.
pub(super) struct Trial {
    pub(super) pipeline: String,
    /// The passes that changed something.
    pub(super) fired: Vec<&'static str>,
    output: Result<PathBuf>,
}

impl Trial {
    /// A trial of one pass: the first that fires, of those that the subject aims at.
    pub(super) fn alone(pareir: &Pareir, subject: &Subject, rng: &mut Rng) -> Trial {
        let mut passes = subject.aimed_at.to_vec();
        rng.shuffle(&mut passes);
        loop {
            let pass = passes.pop().expect("a subject aims at some pass");
            passes.retain(|other| *other != pass);
            let trial = Trial::run(pareir, subject, vec![with_options(pass, rng)], "alone.ll");
            if passes.is_empty() || trial.output.is_err() || trial.fired.contains(&pass) {
                return trial;
            }
        }
    }

    pub(super) fn mixed(pareir: &Pareir, subject: &Subject, rng: &mut Rng) -> Trial {
        let passes = (0..rng.usize(2..8)).map(|_| match rng.usize(..16) {
            0 => "default<Oz>".to_owned(),
            1..8 => with_options(subject.aimed_at[rng.usize(..subject.aimed_at.len())], rng),
            _ => with_options(PASSES[rng.usize(..PASSES.len())].0, rng),
        });
        Trial::run(pareir, subject, passes.collect(), "mixed.ll")
    }

    pub(super) fn output(&self) -> Result<&Path> {
        self.output.as_deref().map_err(|error| anyhow!("{error:#}"))
    }

    fn run(pareir: &Pareir, subject: &Subject, mut passes: Vec<String>, extension: &str) -> Trial {
        if subject.lowered.is_some() {
            passes.push("lower-structured".to_owned());
        }
        let pipeline = passes.join(",");
        let output = subject.input.with_extension(extension);
        match optimize(pareir, &subject.input, &pipeline, &output) {
            Ok(fired) => Trial { pipeline, fired, output: Ok(output) },
            Err(error) => Trial { pipeline, fired: Vec::new(), output: Err(error) },
        }
    }
}

/// Returns the passes that fired.
pub(super) fn optimize(
    pareir: &Pareir,
    input: &Path,
    pipeline: &str,
    output: &Path,
) -> Result<Vec<&'static str>> {
    let stats = output.with_extension("json");
    let arguments = ["-p", pipeline, "-j1", "--verify-each", "--stats", &stats.to_string_lossy()];
    pareir.opt(input, output, &arguments)?;
    fired_passes(&stats)
}

/// The passes that counted something in the file that `--stats` wrote.
pub(super) fn fired_passes(stats: &Path) -> Result<Vec<&'static str>> {
    let counted = passes_that_counted(stats)?;
    let has_counted = |pass: &&str| counted.iter().any(|name| name == pass);
    Ok(PASSES.iter().map(|(pass, _)| *pass).filter(has_counted).collect())
}

/// Like [`fired_passes`], with those that no pipeline names, such as the steps of a link.
pub(super) fn passes_that_counted(stats: &Path) -> Result<Vec<String>> {
    let stats: serde_json::Value = serde_json::from_slice(&fs::read(stats)?)?;
    let mut names = Vec::new();
    for (name, counters) in stats["passes"].as_object().into_iter().flatten() {
        if counters.as_object().is_some_and(|counters| !counters.is_empty()) {
            names.push(name.clone());
        }
    }
    Ok(names)
}

fn with_options(pass: &str, rng: &mut Rng) -> String {
    let (_, options) = PASSES.iter().find(|(name, _)| *name == pass).expect("a pass of the table");
    format!("{pass}{}", options[rng.usize(..options.len())])
}
