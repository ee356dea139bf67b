//! Within 4 GiB of memory, input past a limit is refused, and huge input within them is optimized.

mod huge;
mod refused;

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Output};

use anyhow::Result;
use wait4::Wait4;
use xshell::Shell;

use super::{Job, Options};
use crate::pareir::Pareir;
use crate::process;

/// Counts what is allocated, and not the input, which is mapped.
const MEMORY_BYTES: u64 = 4 << 30;

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    Ok(refused::jobs().chain(huge::jobs(options.quick)).collect())
}

/// Runs `pareir opt` for at most `seconds` of CPU time, which a busy machine does not stretch. Also
/// gives the seconds that it took.
fn capped(
    pareir: &Pareir,
    seconds: u32,
    input: &Path,
    output: &Path,
    arguments: &[&str],
) -> Result<(Output, f64)> {
    let sh = Shell::new()?;
    let errors = input.with_extension("errors");
    let mut command = Command::new(process::tool("prlimit", "util-linux")?);
    command.args([
        format!("--data={MEMORY_BYTES}"),
        format!("--cpu={seconds}:"),
        "--core=0".into(),
    ]);
    // Each thread's stack counts as memory.
    let opt = Command::from(pareir.opt_command(&sh, input, output).args(arguments).arg("-j2"));
    command.arg(opt.get_program()).args(opt.get_args()).stderr(File::create(&errors)?);
    let usage = command.spawn()?.wait4()?;
    let output = Output { status: usage.status, stdout: Vec::new(), stderr: fs::read(errors)? };
    Ok((output, (usage.rusage.utime + usage.rusage.stime).as_secs_f64()))
}
