//! `pareir cc`: splits each of clang's compilations in two, and optimizes in between.

use std::ffi::OsString;
use std::fs;

use anyhow::{Context, Result};

use super::driver::{Job, Plan, pass_through, value_position};
use super::optimize_bitcode;

const CODE_ACTIONS: [&str; 2] = ["-emit-obj", "-S"];
/// Options with a value that the first half has dealt with.
const FIRST_HALF_ONLY: [&str; 3] = ["-dependency-file", "-MT", "-serialize-diagnostic-file"];

pub(crate) fn run(call: &[OsString]) -> Result<()> {
    let plan = Plan::ask(call, &[])?;
    if !plan.jobs.iter().any(|job| action_position(job).is_some()) {
        return pass_through(call);
    }
    eprint!("{}", plan.diagnostics);
    // As with clang, a failure stops only the jobs that need its output.
    let (mut outcome, mut missing) = (Ok(()), Vec::new());
    for job in &plan.jobs {
        if !job.iter().any(|word| missing.contains(&word)) {
            match action_position(job).map_or_else(|| plan.run(job), |it| compile(&plan, job, it)) {
                Ok(()) => continue,
                Err(error) => outcome = outcome.and(Err(error)),
            }
        }
        missing.extend(value_position(job, "-o").map(|output| &job[output]));
    }
    outcome
}

/// `None` unless the job makes machine code from source or IR.
fn action_position(job: &Job) -> Option<usize> {
    job.iter()
        .position(|it| CODE_ACTIONS.iter().any(|action| it == action))
        .filter(|_| job[1] == "-cc1")
}

fn compile(plan: &Plan, job: &Job, action: usize) -> Result<()> {
    let positions =
        value_position(job, "-o").zip(value_position(job, "-x")).filter(|it| it.1 + 1 < job.len());
    let (output, language) = positions.context("clang's command has no output or no input")?;
    let [before, after] = ["before.bc", "after.bc"].map(|name| plan.scratch.path().join(name));
    // As with clang, a failure leaves no old object behind.
    if fs::symlink_metadata(&job[output]).is_ok_and(|it| it.is_file()) {
        _ = fs::remove_file(&job[output]);
    }

    let mut first = job.clone();
    (first[action], first[output]) = ("-emit-llvm-bc".into(), before.clone().into());
    first.push("-emit-llvm-uselists".into());
    plan.run(&first)?;
    optimize_bitcode(&job[language + 1].to_string_lossy(), &before, &after)?;

    let mut second = job.clone();
    (second[language], second[language + 1]) = ("ir".into(), after.into());
    for option in FIRST_HALF_ONLY {
        while let Some(value) = value_position(&second, option) {
            second.drain(value - 1..=value);
        }
    }
    second.retain(|it| it != "-v");
    second.extend(["-disable-llvm-passes", "-Wno-unknown-warning-option"].map(OsString::from));
    let result = plan.command(&second)?.stdout(std::io::stdout()).output()?;
    if !result.status.success() {
        // Only a direct compilation knows the source lines of the back end's errors.
        plan.run(job)?;
        _ = fs::remove_file(&job[output]);
    }
    eprint!("{}", String::from_utf8_lossy(&result.stderr));
    anyhow::ensure!(
        result.status.success(),
        "clang cannot compile what pareir made of {}",
        job[language + 1].display()
    );
    Ok(())
}
