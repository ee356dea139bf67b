//! From a failing program to one that is small enough to be a golden test.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::Result;
use xshell::Shell;

use super::judge::Judge;
use super::{Subject, pipelines};
use crate::llvm::Llvm;
use crate::pareir::{self, Pareir};
use crate::{process, project};

/// `llvm-reduce` writes each improvement at once, so stopping it loses nothing.
const TIME_LIMIT_SECONDS: u32 = 300;

/// The time limit on running a candidate, which reduction may have given an endless loop.
const RUN_LIMIT_SECONDS: u32 = 2;

#[derive(clap::Args)]
pub(crate) struct StillFails {
    #[arg(long)]
    pipeline: String,
    #[command(flatten)]
    pareir: pareir::Options,
    program: PathBuf,
}

/// Copies the program to where it outlasts the run.
pub(super) fn keep(subject: &Subject, pipeline: &str) -> Result<PathBuf> {
    let kept = project::target_dir().join(format!("fuzz-failures/{}.ll", subject.name));
    write_golden(&subject.input, pipeline, &kept)?;
    Ok(kept)
}

/// Returns a line for the report.
pub(super) fn shrink(pareir: &Pareir, program: &Path, pipeline: &str) -> Result<String> {
    let sh = Shell::new()?;
    let reducer = Llvm::CURRENT.tool("llvm-reduce")?;
    let reduced = program.with_extension("reduced.ll");
    sh.remove_path(&reduced)?;
    let test =
        ["still-fails", "--pipeline", pipeline, "--pareir", &pareir.binary.to_string_lossy()]
            .map(|argument| format!("--test-arg={argument}"));
    let command = process::with_time_limit(&sh, TIME_LIMIT_SECONDS, reducer).arg(program);
    process::capture(
        command.arg("--test").arg(env::current_exe()?).args(test).arg("-o").arg(&reduced),
    )?;
    if !reduced.exists() {
        return Ok("not reduced: LLVM alone may disagree with itself about it".to_owned());
    }
    write_golden(&reduced, pipeline, &reduced)?;
    Ok(format!("reduced to {}", reduced.display()))
}

fn write_golden(program: &Path, pipeline: &str, golden: &Path) -> Result<()> {
    let text = format!("; passes: {pipeline}\n{}", fs::read_to_string(program)?);
    Ok(Shell::new()?.write_file(golden, text)?)
}

/// The test for `llvm-reduce`. Reduction can make behaviour undefined, so a candidate counts only
/// if it prints the same with and without `opt -O2`.
pub(crate) fn still_fails(options: &StillFails) -> Result<ExitCode> {
    let pareir = Pareir::build(&options.pareir)?;
    let judge = Judge::new()?;
    let scratch = project::scratch_dir()?;
    let [input, output] = ["input.ll", "output.ll"].map(|name| scratch.path().join(name));
    fs::copy(&options.program, &input)?;
    let expected = judge.run(&input, RUN_LIMIT_SECONDS)?;
    let passes = pipelines::optimize(&pareir, &input, &options.pipeline, &output)
        .and_then(|_| judge.compare(&[&output], &expected));
    let fails = passes.is_err() && judge.compare(&[&input], &expected).is_ok();
    Ok(if fails { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
