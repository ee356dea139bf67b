//! `pareir cargo`: what `cargo-pareir` runs, as Cargo's subcommand, rustc's wrapper or the linker.

use std::ffi::OsString;
use std::hash::Hash;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Mutex;
use std::{env, fs, mem};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use pareir::unstable::{LinkProgress, link_rust};
use pareir_toolchain::flows::cargo::{self, Build, RustProgram};
use pareir_toolchain::interruption::ScratchFolder;
use pareir_toolchain::lld::LastLink;
use pareir_toolchain::{CargoBuild, JobSlots, Workspace};
use xxhash_rust::xxh3::Xxh3Default;

use super::link::{self, Listener};
use crate::arguments::{CargoPareir, Options};
use crate::files::reports::TEXT_REPORT;
use crate::resident::Kept;
use crate::ui::diagnostic::BadUsage;
use crate::ui::link_progress::describe_step;

pub(super) fn run(words: &[OsString], kept: Option<&mut Kept>) -> Result<()> {
    let is_subcommand = words.first().is_some_and(|first| first == "pareir");
    let Some(build) = Build::from_environment().filter(|_| !is_subcommand) else {
        return start_build(if is_subcommand { &words[1..] } else { words });
    };
    if cargo::is_linker() && kept.is_none() {
        let options = options_of_package(&build)?;
        if let Some(outcome) = options.resident.then(|| link::hand_over(words, &options)).flatten()
        {
            return outcome;
        }
    }

    // SAFETY: so far the process holds only the sockets for signals, which pass for no jobserver.
    let slots = unsafe { JobSlots::from_environment(0) };
    let optimize = |program: &RustProgram| optimize(&build, slots, kept, program);
    if cargo::is_linker() {
        cargo::link(words, optimize)
    } else {
        cargo::compile(&build, words, optimize)
    }
}

fn start_build(words: &[OsString]) -> Result<()> {
    let arguments = CargoPareir::try_parse_from([&"cargo-pareir".into()].into_iter().chain(words))?;
    if arguments.call[0] == "size" {
        return print_sizes(&words[..words.len() - arguments.call.len()], &arguments.call[1..]);
    }
    let usage = BadUsage(
        "usage: cargo pareir [OPTIONS] build|run|test|bench|install|size [CARGO'S OPTIONS]",
    );
    let build = CargoBuild::parse(&arguments.call).ok_or(usage)?;
    let options = arguments.options.with_build_environment()?;
    let workspace = build.workspace()?;
    let settings = digest_of_settings(&options, workspace.as_ref())?;

    let option_words = &words[..words.len() - arguments.call.len()];
    let option_words = option_words.iter().map(|word| word.to_string_lossy().into_owned());
    let name = format!("cargo-pareir{}", env::consts::EXE_SUFFIX);
    let executable = env::current_exe()?.with_file_name(name);
    cargo::run(build, workspace.as_ref(), &executable, option_words.collect(), settings)
}

/// Builds with a report of each program, and prints those. The folder for them is a new one each
/// time, so Cargo links again even if nothing else has changed.
fn print_sizes(own_options: &[OsString], cargo_options: &[OsString]) -> Result<()> {
    let folder = ScratchFolder::new()?;
    let added = ["--report".into(), folder.path().join("").into(), "build".into()];
    start_build(&[own_options, &added, cargo_options].concat())?;

    let mut paths = Vec::from_iter(fs::read_dir(folder.path())?.flatten().map(|file| file.path()));
    paths.retain(|path| path.to_string_lossy().ends_with(TEXT_REPORT));
    paths.sort();
    ensure!(!paths.is_empty(), "the build has no linked program to report on");
    let reports = paths.iter().map(fs::read_to_string).collect::<io::Result<Vec<String>>>()?;
    Ok(write!(io::stdout(), "{}", reports.join("\n"))?)
}

/// Covers all that can change an artifact or its reports, beside what Cargo watches. Reading each
/// package's options here also finds a mistake in them before anything is built.
fn digest_of_settings(options: &Options, workspace: Option<&Workspace>) -> Result<u128> {
    let mut hasher = Xxh3Default::new();
    let executable = env::current_exe()?.metadata()?;
    (executable.len(), executable.modified()?, env::var_os("PAREIR_LLC")).hash(&mut hasher);
    options.identity().hash(&mut hasher);
    options.check_conflicts()?;
    for manifest in workspace.iter().flat_map(|workspace| workspace.manifests()) {
        let options = options.clone().over(Options::from_manifest(manifest)?);
        options.check_conflicts()?;
        options.identity().hash(&mut hasher);
    }
    Ok(hasher.digest128())
}

fn options_of_package(build: &Build) -> Result<Options> {
    let package = env::var_os("CARGO_MANIFEST_DIR").context("cargo named no package")?;
    Ok(Options::from_words("cargo pareir", &build.options)?
        .with_build_environment()?
        .relative_to(&build.folder)
        .over(Options::from_manifest(&Path::new(&package).join("Cargo.toml"))?))
}

fn optimize(
    build: &Build,
    slots: JobSlots,
    kept: Option<&mut Kept>,
    program: &RustProgram,
) -> Result<()> {
    let options = options_of_package(build)?;
    let slots = slots.with_limit(options.thread_count());
    // Cargo has a progress bar of its own, so only a search gets lines of ours.
    let last_step = Mutex::new(None);
    let on_progress = |LinkProgress { search_step, .. }| {
        let is_new = last_step
            .lock()
            .is_ok_and(|mut last| mem::replace(&mut *last, search_step) != search_step);
        if let Some(step) = search_step.filter(|_| is_new) {
            build.show("Searching", &format!("{}: {}", program.link().name(), describe_step(step)));
        }
    };
    let listener = Listener { on_progress: &on_progress, on_message: &|line| program.say(line) };
    link::run_with(&options, slots, kept, &listener, |options| link_rust(program, options))
}
