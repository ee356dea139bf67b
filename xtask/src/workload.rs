//! Running a program of the corpus: the proof that a module still does what it did.
//!
//! A workload is a directory of test-data/workloads. Its `run.sh` gets the command that starts the
//! program, and prints the same every time. A library's `driver.c` or `driver.cpp` supplies `main`.

mod coverage;
mod executable;
mod instructions;
mod platform;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::Shell;

pub(crate) use self::coverage::Coverage;
pub(crate) use self::executable::Backend;
pub(crate) use self::instructions::instructions_of_program;
pub(crate) use self::platform::{launcher, lld_runtime_arguments};
use crate::corpus::Module;
use crate::{cache, compare, ir_text, process, project};

const TIME_LIMIT_SECONDS: u32 = 120;

/// The file beside a program in which it lists the functions that ran.
const COVERAGE_REPORT: &str = "executed";

/// Checks that `changed`, a valid version of `module`, prints what `module` does.
pub(crate) fn behaves_as_before(
    module: &Module,
    changed: &Path,
    backend: Backend,
) -> Result<Coverage> {
    let expected = baseline(module).context("the untouched module does not work")?;
    let before = module.llvm.print(&module.build()?)?;
    let after = module.llvm.print(changed)?;
    let functions = ir_text::functions(&after);

    let scratch = project::scratch_dir()?;
    let executed = scratch.path().join(COVERAGE_REPORT);
    let instrumented = coverage::instrument(&after, &functions);
    let recorder = coverage::recorder_arguments(&functions);
    let program = executable::build(module, &instrumented, backend, &recorder, scratch.path())?;
    let actual = run(module, &program)?;
    compare::same_lines(expected.split('\n'), actual.split('\n'))
        .context("the workload prints something else")?;

    let uninlined = match backend {
        Backend::Plain => program,
        // A function that `opt -O2` inlines is still in the program, but its symbol is not.
        Backend::AfterO2 => {
            executable::build(module, &instrumented, Backend::Plain, &recorder, scratch.path())?
        }
    };
    let linked = coverage::linked_symbols(&uninlined)?;
    Coverage::read(&executed, &linked, &ir_text::functions(&before), &functions)
}

/// Links `ir`, the text of a version of `module`, with its driver and with `more` files, in `dir`.
pub(crate) fn build_program(
    module: &Module,
    ir: &str,
    more: &[OsString],
    dir: &Path,
) -> Result<PathBuf> {
    executable::build(module, ir, Backend::Plain, more, dir)
}

/// Checks that `program`, built from the sources of `module` and its driver, prints what `module`
/// does.
pub(crate) fn check_program(module: &Module, program: &Path) -> Result<()> {
    let expected = baseline(module).context("the untouched module does not work")?;
    let actual = run(module, program)?;
    compare::same_lines(expected.split('\n'), actual.split('\n'))
        .context("the workload prints something else")
}

/// What the workload prints with the untouched module.
fn baseline(module: &Module) -> Result<String> {
    let input = module.build()?;
    let path = project::reference_dir().join(format!("{}.stdout", module.name()));
    let recipe = format!("{}\n{}\n", cache::version_of(&input)?, hash_sources(module)?);
    cache::ensure(&path, &recipe, |path| {
        let scratch = project::scratch_dir()?;
        let ir = fs::read_to_string(&input)?;
        let program = executable::build(module, &ir, Backend::Plain, &[], scratch.path())?;
        let run = || run(module, &program);
        let printed = run()?;
        compare::same_lines(printed.lines(), run()?.lines()).context("two runs differ")?;
        ensure!(!printed.is_empty(), "the workload prints nothing");
        Ok(fs::write(path, printed)?)
    })?;
    Ok(fs::read_to_string(path)?)
}

fn run(module: &Module, program: &Path) -> Result<String> {
    run_under(&launcher(module.target)?, TIME_LIMIT_SECONDS, module, program)
}

fn run_under(
    launcher: &[OsString],
    seconds: u32,
    module: &Module,
    program: &Path,
) -> Result<String> {
    let sh = Shell::new()?;
    let scratch = project::scratch_dir()?;
    sh.change_dir(dir(module));
    // Nothing else from the environment, where a locale or RUST_BACKTRACE would change the output.
    let command = process::with_time_limit(&sh, seconds, "bash")
        .args(["-e", "-o", "pipefail", "run.sh"])
        .args(launcher)
        .arg(program)
        .env_clear()
        .env("PATH", sh.var("PATH")?)
        .env("TZ", "UTC")
        .env("SCRATCH", scratch.path())
        .env("EXECUTED_FUNCTIONS", program.with_file_name(COVERAGE_REPORT));
    process::run(command)
}

pub(crate) fn dir(module: &Module) -> PathBuf {
    project::workloads_dir().join(module.program.name)
}

pub(crate) fn support_dir() -> PathBuf {
    project::workloads_dir().join("support")
}

pub(crate) fn targets_dir() -> PathBuf {
    project::workloads_dir().join("targets")
}

pub(crate) fn hash_sources(module: &Module) -> Result<String> {
    cache::hash_files(&project::workloads_dir(), &[module.program.name, "support"])
}
