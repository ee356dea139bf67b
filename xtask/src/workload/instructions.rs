//! How many instructions a workload executes, counted by Valgrind so that no hardware counter is
//! needed.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::corpus::Module;
use crate::{compare, process, project};

const TIME_LIMIT_SECONDS: u32 = 1800;

/// Takes a `program` for the host, built from the sources of `module`. The driver and the C library
/// count too. Fails unless the workload prints what it does with the untouched module.
pub(crate) fn instructions_of_program(module: &Module, program: &Path) -> Result<u64> {
    let expected = super::baseline(module)?;
    let scratch = project::scratch_dir()?;
    let profiles = project::scratch_dir()?;
    let valgrind = [
        process::tool("valgrind", "valgrind")?.into(),
        "--tool=cachegrind".into(),
        "--cache-sim=no".into(),
        format!("--cachegrind-out-file={}/%p", profiles.path().display()).into(),
        format!("--log-file={}/log", scratch.path().display()).into(),
    ];
    let actual = super::run_under(&valgrind, TIME_LIMIT_SECONDS, module, program)?;
    compare::same_lines(expected.split('\n'), actual.split('\n'))
        .context("the workload prints something else")?;

    // One profile for each time that the workload started the program.
    let mut total = 0;
    for profile in project::files_under(profiles.path())? {
        // The profile repeats the program's arguments, which can be any bytes.
        let profile = String::from_utf8_lossy(&fs::read(profile)?).into_owned();
        let (_, count) = profile.rsplit_once("\nsummary:").context("Valgrind wrote no total")?;
        total += count.trim().parse::<u64>()?;
    }
    Ok(total)
}
