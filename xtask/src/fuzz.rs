//! `cargo xtask fuzz`: random programs must behave the same after random passes.

mod builds;
mod csmith;
mod generator;
mod judge;
mod links;
mod pipelines;
mod reduce;
mod script;
mod tally;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use fastrand::Rng;
use rayon::prelude::*;

use crate::pareir::{self, Pareir};
use crate::project;
use judge::Judge;
use pipelines::Trial;
pub(crate) use reduce::{StillFails, still_fails};
use tally::Tally;

/// Generated modules are small, so this many share each of LLVM's processes.
const BATCH: u64 = 25;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// How many programs csmith makes
    #[arg(long, value_name = "COUNT", default_value_t = 2_000)]
    csmith: u64,
    /// How many modules our own generator makes
    #[arg(long, value_name = "COUNT", default_value_t = 20_000)]
    generated: u64,
    /// How many C and C++ programs are built, for random targets and with random flags
    #[arg(long, value_name = "COUNT", default_value_t = 10_000)]
    builds: u64,
    /// The versions of clang that those builds draw from
    #[arg(long, value_name = "VERSIONS", value_delimiter = ',')]
    #[arg(default_value = "14,15,16,17,18,19,20,21,22,23")]
    clang: Vec<u8>,
    /// Compile those programs with -flto, mostly at -Oz, and link each through `pareir link`
    #[arg(long)]
    through_link: bool,
    /// The share of those links that get --effort=max or --objective=compressed
    #[arg(long, value_name = "PERCENT", default_value_t = 10, requires = "through_link")]
    #[arg(value_parser = clap::value_parser!(u8).range(..=100))]
    search_percent: u8,
    /// How many random link commands run, with and without pareir
    #[arg(long, value_name = "COUNT", default_value_t = 2_000)]
    links: u64,
    /// The seed of the first program of each kind; the others count up from it
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Keep failing programs as they are, without llvm-reduce
    #[arg(long)]
    no_reduce: bool,
    #[command(flatten)]
    pareir: pareir::Options,
}

/// A program under test.
struct Subject {
    name: String,
    seed: u64,
    input: PathBuf,
    /// An equivalent program for LLVM, if LLVM cannot read `input`.
    lowered: Option<PathBuf>,
    /// The passes that have something to do in it.
    aimed_at: &'static [&'static str],
}

impl Subject {
    fn reference(&self) -> &Path {
        self.lowered.as_ref().unwrap_or(&self.input)
    }
}

struct Hunt<'a> {
    options: &'a Options,
    pareir: &'a Pareir,
    judge: Judge,
}

pub(crate) fn run(options: &Options) -> Result<ExitCode> {
    let pareir = Pareir::build(&options.pareir)?;
    let mut has_passed = true;
    if options.csmith + options.generated > 0 {
        has_passed &= run_on_host(options, &pareir)?;
    }
    if options.builds > 0 {
        let seeds = options.seed..options.seed + options.builds;
        let route = if options.through_link {
            builds::Route::Link { search_percent: options.search_percent }
        } else {
            builds::Route::Compile
        };
        has_passed &= builds::run(&pareir, route, &options.clang, seeds)?;
    }
    if options.links > 0 {
        has_passed &= links::run(&pareir, options.seed..options.seed + options.links)?;
    }
    Ok(if has_passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Judges csmith's programs and the generated modules under `lli`, and says whether all is well.
fn run_on_host(options: &Options, pareir: &Pareir) -> Result<bool> {
    let hunt = Hunt { options, pareir, judge: Judge::new()? };
    let first = options.seed;
    let end = options.seed + options.generated;
    let batches = (first..end).step_by(BATCH as usize).map(|start| start..end.min(start + BATCH));
    let generated = Tally::sum(batches.par_bridge().map(|seeds| hunt.generated(seeds)))?;
    let seeds = first..first + options.csmith;
    let csmith = Tally::sum(seeds.par_bridge().map(|seed| hunt.csmith(seed)))?;
    Ok(tally::report(&csmith, &generated))
}

impl Hunt<'_> {
    fn generated(&self, seeds: Range<u64>) -> Result<Tally> {
        let scratch = project::scratch_dir()?;
        let write = |name: String, text: String| -> Result<PathBuf> {
            let path = scratch.path().join(name);
            fs::write(&path, text)?;
            Ok(path)
        };
        let subjects = seeds.map(|seed| {
            let generator::Generated { text, lowered, aimed_at } = generator::generate(seed);
            let input = write(format!("{seed}.ll"), text)?;
            let lowered =
                lowered.map(|text| write(format!("{seed}.lowered.ll"), text)).transpose()?;
            Ok(Subject { name: format!("generated-{seed}"), seed, input, lowered, aimed_at })
        });
        let subjects = subjects.collect::<Result<Vec<_>>>()?;
        let references: Vec<_> = subjects.iter().map(Subject::reference).collect();
        self.examine(&subjects, &self.judge.behaviour(&references)?)
    }

    fn csmith(&self, seed: u64) -> Result<Tally> {
        let scratch = project::scratch_dir()?;
        let (subject, expected) = csmith::program(&self.judge, seed, scratch.path())?;
        self.examine(&[subject], &expected)
    }

    /// Tries one pass alone and one random pipeline on each. `expected` is what all print together.
    fn examine(&self, subjects: &[Subject], expected: &str) -> Result<Tally> {
        let trials: Vec<_> = (subjects.iter())
            .map(|subject| {
                let rng = &mut Rng::with_seed(subject.seed);
                [Trial::alone(self.pareir, subject, rng), Trial::mixed(self.pareir, subject, rng)]
            })
            .collect();
        let mut tally = Tally::default();
        trials.iter().for_each(|[alone, mixed]| tally.count(alone, mixed));
        for kind in 0..2 {
            let trials: Vec<_> = trials.iter().map(|both| &both[kind]).collect();
            if let Err(error) = self.check(&trials, expected)
                && !self.single_out(subjects, &trials, &mut tally)?
            {
                println!("FAIL only in the batch of {}: {error:#}", subjects[0].name);
                tally.failures += 1;
            }
        }
        Ok(tally)
    }

    fn check(&self, trials: &[&Trial], expected: &str) -> Result<()> {
        let outputs = trials.iter().map(|trial| trial.output());
        self.judge.compare(&outputs.collect::<Result<Vec<_>>>()?, expected)
    }

    /// Reports the trials that fail on their own, and says whether there were any.
    fn single_out(
        &self,
        subjects: &[Subject],
        trials: &[&Trial],
        tally: &mut Tally,
    ) -> Result<bool> {
        let mut has_found = false;
        for (subject, trial) in subjects.iter().zip(trials) {
            let expected = self.judge.behaviour(&[subject.reference()])?;
            let Err(error) = self.check(&[trial], &expected) else { continue };
            has_found = true;
            if self.is_llvms_fault(subject, trial, &expected) {
                println!("note {}: `opt -O2` changes what the input prints too", subject.name);
                tally.judged_without_o2 += 1;
                continue;
            }
            tally.failures += 1;
            let kept = reduce::keep(subject, &trial.pipeline)?;
            println!("FAIL {} after {}: {error:#}", kept.display(), trial.pipeline);
            if !self.options.no_reduce && subject.lowered.is_none() {
                println!("     {}", reduce::shrink(self.pareir, &kept, &trial.pipeline)?);
            }
        }
        Ok(has_found)
    }

    /// Our output is right until `opt -O2`, which breaks the input too. Its `sroa` spreads poison.
    fn is_llvms_fault(&self, subject: &Subject, trial: &Trial, expected: &str) -> bool {
        let actual = trial.output().and_then(|output| self.judge.behaviour(&[output]));
        actual.is_ok_and(|actual| actual == expected)
            && self.judge.compare(&[subject.reference()], expected).is_err()
    }
}
