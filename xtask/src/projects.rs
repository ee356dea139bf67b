//! `cargo xtask projects`: real projects, built by their own build systems with and without pareir.
//!
//! Other commands can build a project of the [`catalog`] with their own flags, through
//! [`build::Build`].

pub(crate) mod build;
mod build_system;
pub(crate) mod catalog;
mod exports;
pub(crate) mod linked_module;
mod report;
mod source;
mod test_suite;
mod trial;

use std::fs;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use xshell::{Shell, cmd};

use self::build::{Build, Settings};
use self::catalog::{PROJECTS, Project};
use self::trial::{Outcome, Steps};
use crate::llvm::Llvm;
use crate::pareir::{self, Pareir};
use crate::{cache, process, project};

// The names are equally long, because paths end up in programs and count towards their size.
const WITHOUT_PAREIR: &str = "no-pareir";
const WITH_PAREIR: &str = "by-pareir";

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Only these projects
    #[arg(value_name = "PROJECT")]
    #[arg(value_parser = PossibleValuesParser::new(PROJECTS.iter().map(|project| project.name)))]
    names: Vec<String>,
    /// Do not run the projects' tests
    #[arg(long)]
    no_tests: bool,
    /// Do not edit the source and time the rebuild
    #[arg(long)]
    no_rebuild: bool,
    /// Also build the edited source from nothing through pareir, and expect the rebuild's bytes
    #[arg(long, conflicts_with = "no_rebuild")]
    compare_clean: bool,
    /// Take the results without pareir from the last run, if it had the same sources and steps
    #[arg(long)]
    reuse_plain: bool,
    /// Pass this on to `pareir link` and `cargo pareir`, as in --link-option=--partitions=32
    #[arg(long, value_name = "OPTION")]
    link_option: Vec<String>,
    #[command(flatten)]
    pareir: pareir::Options,
}

pub(crate) fn run(options: &Options) -> Result<ExitCode> {
    let pareir = Pareir::build(&options.pareir)?;
    let is_selected = |project: &&Project| {
        options.names.is_empty() || options.names.iter().any(|name| name == project.name)
    };
    let mut rows = Vec::new();
    let mut failed = Vec::new();
    // One at a time, so that each build has all cores.
    for project in PROJECTS.iter().filter(is_selected) {
        let verdict = run_both_ways(project, &pareir, options).and_then(|row| {
            let verdict = compare(&row.plain, &row.ours);
            rows.push(row);
            verdict
        });
        pareir.stop_residents()?;
        match verdict {
            Ok(()) => eprintln!("ok   {}", project.name),
            Err(error) => {
                println!("FAIL {}: {error:#}", project.name);
                failed.push(project.name);
            }
        }
    }
    report::print(&rows);
    if failed.is_empty() {
        return Ok(ExitCode::SUCCESS);
    }
    println!("\nfailed: {}. The builds and their logs are in target/projects/.", failed.join(", "));
    Ok(ExitCode::FAILURE)
}

fn run_both_ways(
    project: &'static Project,
    pareir: &Pareir,
    options: &Options,
) -> Result<report::Row> {
    let plain_steps =
        Steps { rebuild: !options.no_rebuild, test: !options.no_tests, compare_clean: false };
    let plain =
        run_plain(project, plain_steps, options.reuse_plain).context("even without pareir")?;

    let usual = Settings::for_size(WITH_PAREIR, Some(pareir));
    let link_options = pareir::options_variable(&options.link_option);
    let variables = &[usual.variables, &[("PAREIR_OPTIONS", &link_options)]].concat();
    let build = Build::prepare(project, Settings { variables, ..usual })?;
    let ours = trial::run(&build, Steps { compare_clean: options.compare_clean, ..plain_steps })?;
    Ok(report::Row { name: project.name, plain, ours })
}

fn run_plain(project: &'static Project, steps: Steps, may_reuse: bool) -> Result<Outcome> {
    let settings = Settings::for_size(WITHOUT_PAREIR, None);
    let sh = Shell::new()?;
    let recipe = format!(
        "{project:?}\n{}\n{:?}\n{steps:?}\n{}\n{}",
        project.version_of_own_files()?,
        settings.clang_flags,
        Llvm::CURRENT.release_of("clang")?,
        process::run(cmd!(sh, "rustc --version"))?
    );
    let record = project::reference_dir().join(format!("projects/{}.json", project.name));
    if !may_reuse {
        sh.remove_path(&record)?;
    }
    cache::ensure(&record, &recipe, |draft| {
        let outcome = trial::run(&Build::prepare(project, settings)?, steps)?;
        Ok(fs::write(draft, serde_json::to_string(&outcome)?)?)
    })?;
    Ok(serde_json::from_str(&fs::read_to_string(record)?)?)
}

fn compare(plain: &Outcome, ours: &Outcome) -> Result<()> {
    ensure!(ours.size != plain.size, "pareir left the size as it was, so it may not have run");
    for (library, expected) in &plain.exports {
        exports::ensure_same(expected, &ours.exports[library]).context(library.clone())?;
    }
    if let (Some(plain_tests), Some(our_tests)) = (&plain.passed_tests, &ours.passed_tests) {
        let broken: Vec<_> = plain_tests.difference(our_tests).collect();
        let first_few = &broken[..broken.len().min(10)];
        ensure!(
            broken.is_empty(),
            "{} tests pass only without pareir: {first_few:#?}",
            broken.len()
        );
    }
    Ok(())
}
