//! Files from elsewhere, valid or not, come out as the same module or get a clean error.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use xshell::Shell;

use super::{Job, Options};
use crate::llvm::Llvm;
use crate::pareir::Pareir;
use crate::{compare, process, project};

/// The share that must pass, of the files that the current LLVM accepts.
const REQUIRED_PERCENT: usize = 99;

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let job = |dir: PathBuf| {
        Job::new(dir.display().to_string(), move |pareir| check_directory(pareir, &dir))
    };
    Ok(options.external.clone().map(job).into_iter().collect())
}

/// From here on, a failure of `opt` is taken as its verdict on a file, so it must be installed.
pub(super) fn files_to_judge(dir: &Path) -> Result<Vec<PathBuf>> {
    for judge in Llvm::TYPED_POINTERS.judges() {
        judge.release_of("opt")?;
    }
    let mut files = project::files_under(dir)?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "ll"));
    Ok(files)
}

fn check_directory(pareir: &Pareir, dir: &Path) -> Result<String> {
    let files = files_to_judge(dir)?;
    let outcomes: Vec<_> = files
        .par_iter()
        .map(|file| (Llvm::CURRENT.print_upgraded(file).is_ok(), check_file(pareir, file)))
        .collect();

    let mut valid = 0;
    let mut same = 0;
    let mut wrong = 0;
    let mut listing = String::new();
    for (file, (is_valid, outcome)) in files.iter().zip(outcomes) {
        valid += usize::from(is_valid);
        let file = file.strip_prefix(dir)?.display();
        match outcome {
            Ok(Outcome::Written) => same += usize::from(is_valid),
            Ok(Outcome::Refused(why)) if is_valid => listing += &format!("\nrefused {file}: {why}"),
            Ok(Outcome::Refused(_)) => {}
            Err(error) => {
                wrong += 1;
                listing += &format!("\nWRONG {file}: {error:#}");
            }
        }
    }
    let report = format!(
        "{same} of {valid} valid files are the same ({REQUIRED_PERCENT}% must be); \
         {wrong} of all {} crashed or changed{listing}",
        files.len()
    );
    ensure!(valid > 0 && wrong == 0 && 100 * same >= REQUIRED_PERCENT * valid, report);
    Ok(report)
}

enum Outcome {
    /// pareir wrote the file as the same module, for each version of LLVM that accepts the input.
    Written,
    /// pareir refused the file with this message.
    Refused(String),
}

/// Fails on a crash and on a silent change.
fn check_file(pareir: &Pareir, input: &Path) -> Result<Outcome> {
    let sh = Shell::new()?;
    let scratch = project::scratch_dir()?;
    let output = scratch.path().join("output.ll");
    let run = process::capture(pareir.opt_command(&sh, input, &output))?;
    let errors = String::from_utf8_lossy(&run.stderr);
    match run.status.code() {
        // pareir may catch a panic and exit with 1.
        _ if errors.contains("panicked") => bail!("panicked: {}", process::describe_failure(&run)),
        Some(0) => {
            for judge in Llvm::TYPED_POINTERS.judges() {
                same_if_accepted(judge, input, &output)
                    .with_context(|| format!("changed for LLVM {}", judge.0))?;
            }
            Ok(Outcome::Written)
        }
        Some(1) => {
            ensure!(!output.exists(), "refused, but an output file was written");
            let message = errors.lines().next().context("refused without a message")?;
            Ok(Outcome::Refused(message.to_owned()))
        }
        _ => bail!("crashed: {}", process::describe_failure(&run)),
    }
}

/// Compares debug information too, unless `judge` accepts the input only by dropping it.
fn same_if_accepted(judge: Llvm, input: &Path, output: &Path) -> Result<()> {
    for print in [Llvm::print, Llvm::print_upgraded] {
        if let Ok(expected) = print(judge, input) {
            return compare::same_module(&expected, &print(judge, output)?);
        }
    }
    Ok(())
}
