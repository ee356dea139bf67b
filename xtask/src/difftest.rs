//! `cargo xtask difftest`: checks of pareir that LLVM judges.
//!
//! A check is a file that lists its jobs, and a row of [`CHECKS`].

mod allocas;
mod bitcode;
mod build_tools;
mod cache_faults;
mod cases;
mod cc_options;
mod cross_link;
mod debug_neutral;
mod debugger;
mod edits;
mod estimate;
mod external;
mod firmware_stack;
mod gep_indices;
mod idioms;
mod launcher;
mod library;
mod limits;
mod link_workloads;
mod measure;
mod merge;
mod object_growth;
mod packages;
mod page;
mod relink;
mod round_trip;
mod scripts;
mod self_host;
mod shared_lines;
mod stays_valid;
mod verifier;
mod workloads;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Error, Result, anyhow, ensure};
use clap::builder::PossibleValuesParser;
use rayon::prelude::*;
use tempfile::TempDir;

use crate::corpus::{self, Module};
use crate::pareir::{self, Pareir};

struct Check {
    name: &'static str,
    jobs: fn(&Options) -> Result<Vec<Job>>,
}

const CHECKS: &[Check] = &[
    Check { name: "cases", jobs: cases::jobs },
    Check { name: "back-end", jobs: |_| scripts::jobs("back-end") },
    Check { name: "debugger", jobs: debugger::jobs },
    Check { name: "debugging", jobs: |_| scripts::jobs("debugging") },
    Check { name: "shared-lines", jobs: shared_lines::jobs },
    Check { name: "debug-neutral", jobs: debug_neutral::jobs },
    Check { name: "external", jobs: external::jobs },
    Check { name: "stays-valid", jobs: stays_valid::jobs },
    Check { name: "allocas", jobs: allocas::jobs },
    Check { name: "round-trip", jobs: round_trip::jobs },
    Check { name: "bitcode", jobs: bitcode::jobs },
    Check { name: "merge", jobs: merge::jobs },
    Check { name: "verifier", jobs: verifier::jobs },
    Check { name: "workloads", jobs: workloads::jobs },
    Check { name: "gep-indices", jobs: gep_indices::jobs },
    Check { name: "idioms", jobs: idioms::jobs },
    Check { name: "edits", jobs: edits::jobs },
    Check { name: "cache-faults", jobs: cache_faults::jobs },
    Check { name: "limits", jobs: limits::jobs },
    Check { name: "launcher", jobs: launcher::jobs },
    Check { name: "cc", jobs: |_| scripts::jobs("cc") },
    Check { name: "cc-options", jobs: cc_options::jobs },
    Check { name: "cross-link", jobs: cross_link::jobs },
    Check { name: "link", jobs: |_| scripts::jobs("link") },
    Check { name: "link-workloads", jobs: link_workloads::jobs },
    Check { name: "relink", jobs: relink::jobs },
    Check { name: "build-tools", jobs: build_tools::jobs },
    Check { name: "cargo", jobs: |_| scripts::jobs("cargo") },
    Check { name: "options", jobs: |_| scripts::jobs("options") },
    Check { name: "report", jobs: |_| scripts::jobs("report") },
    Check { name: "firmware-stack", jobs: firmware_stack::jobs },
    Check { name: "estimate", jobs: estimate::jobs },
    Check { name: "library", jobs: library::jobs },
    Check { name: "measure", jobs: measure::jobs },
    Check { name: "object-growth", jobs: object_growth::jobs },
    Check { name: "page", jobs: page::jobs },
    Check { name: "packages", jobs: packages::jobs },
    Check { name: "self-host", jobs: self_host::jobs },
];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Only the few modules that CI has time for
    #[arg(long)]
    quick: bool,
    /// Only these checks
    #[arg(long, value_name = "CHECK", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(CHECKS.iter().map(|check| check.name)))]
    only: Vec<String>,
    /// Only the jobs whose name contains this
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// How many edits each job of `relink` makes [default: 50, or 2 with --quick]
    #[arg(long, value_name = "COUNT")]
    edits: Option<usize>,
    /// Pass this on to the links of `link-workloads`, as in --link-option=--partitions=32
    #[arg(long, value_name = "OPTION")]
    link_option: Vec<String>,
    /// How many sets of options `cc-options` draws [default: 500, or 20 with --quick]
    #[arg(long, value_name = "COUNT")]
    draws: Option<u64>,
    /// Also round-trip and optimize every .ll file under this directory
    #[arg(long, value_name = "DIR", required_if_eq_any([("only", "external"), ("only", "stays-valid")]))]
    external: Option<PathBuf>,
    #[command(flatten)]
    pareir: pareir::Options,
}

/// The part of the corpus that a check runs on, as names for [`corpus::select`].
struct Modules {
    quick: &'static [&'static str],
    full: &'static [&'static str],
}

impl Modules {
    fn select(&self, options: &Options) -> Result<Vec<Module>> {
        corpus::select(if options.quick { self.quick } else { self.full })
    }
}

/// One line of the report. It passes with a note of what it measured, or fails with an error.
struct Job {
    name: String,
    run: Box<JobBody>,
}

type JobBody = dyn FnOnce(&Pareir) -> Result<String> + Send;

impl Job {
    fn new(name: String, run: impl FnOnce(&Pareir) -> Result<String> + Send + 'static) -> Job {
        Job { name, run: Box::new(run) }
    }
}

/// Keeps the `files` of a job that failed, and adds to its error where they are and how to repeat
/// it. `selection` is the options that select the job.
fn with_evidence(error: &Error, files: TempDir, pareir: &Pareir, selection: &str) -> Error {
    let command = pareir.repeat_command(&format!("difftest {selection}"));
    anyhow!("{error:#}\nits files: {}\nto repeat: {command}", files.keep().display())
}

pub(crate) fn run(options: &Options) -> Result<ExitCode> {
    let jobs = selected_jobs(options)?;
    ensure!(!jobs.is_empty(), "these options select nothing to check");
    let pareir = Pareir::build(&options.pareir)?;

    let total = jobs.len();
    let mut failed: Vec<_> = jobs
        .into_iter()
        .par_bridge()
        .filter_map(|job| run_and_report(job, &pareir).err())
        .collect();
    pareir.stop_residents()?;
    failed.sort();
    for name in &failed {
        println!("failed: {name}");
    }
    println!("{} passed, {} failed", total - failed.len(), failed.len());
    Ok(if failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn selected_jobs(options: &Options) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    for check in CHECKS {
        if options.only.is_empty() || options.only.iter().any(|name| name == check.name) {
            let with_check = |job: Job| Job { name: format!("{} {}", check.name, job.name), ..job };
            jobs.extend((check.jobs)(options)?.into_iter().map(with_check));
        }
    }
    jobs.retain(|job| options.filter.as_ref().is_none_or(|text| job.name.contains(text)));
    Ok(jobs)
}

/// The error is the job's name.
fn run_and_report(Job { name, run }: Job, pareir: &Pareir) -> Result<(), String> {
    let start = Instant::now();
    let outcome = run(pareir);
    let (verdict, details) = match &outcome {
        Ok(note) => ("ok  ", note.clone()),
        Err(error) => ("FAIL", format!("{error:#}")),
    };
    let details = details.replace('\n', "\n       ");
    println!("{verdict} {name} ({:.1} s): {details}", start.elapsed().as_secs_f64());
    outcome.map(drop).map_err(|_| name)
}
