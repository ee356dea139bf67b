//! The wall time and peak memory of a command.

use std::io::Read;
use std::process::{Command, Output, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use wait4::Wait4;
use xshell::Cmd;

use crate::process;

#[derive(Clone, Copy)]
pub(crate) struct Cost {
    pub(crate) seconds: f64,
    pub(crate) cpu_seconds: f64,
    /// Linux counts the parent's peak at the time of the spawn too, so the benchmark must never
    /// hold a large module in memory.
    pub(crate) peak_bytes: u64,
}

impl Cost {
    /// The share of the work that left the other threads idle, by Amdahl's law. The times are from
    /// one run, so the machine's changing speed cancels out. A run that also waits for the disk is
    /// at most all serial.
    pub(super) fn serial_share(&self, threads: usize) -> f64 {
        let threads = threads as f64;
        ((threads * self.seconds / self.cpu_seconds - 1.0) / (threads - 1.0)).min(1.0)
    }
}

/// Noise matters less to a long run, so none is begun after this many seconds.
pub(super) const PATIENCE_SECONDS: f64 = 4.0;

/// The fastest of up to `runs` runs, or `None` as soon as one is stopped by its time limit.
pub(crate) fn best_of(runs: u32, command: Cmd<'_>) -> Result<Option<Cost>> {
    let mut command = Command::from(command);
    let mut costs = Vec::new();
    for _ in 0..runs {
        let Some(cost) = once(&mut command)? else { return Ok(None) };
        costs.push(cost);
        if costs.iter().map(|cost| cost.seconds).sum::<f64>() > PATIENCE_SECONDS {
            break;
        }
    }
    Ok(costs.into_iter().min_by(|a, b| a.seconds.total_cmp(&b.seconds)))
}

fn once(command: &mut Command) -> Result<Option<Cost>> {
    let start = Instant::now();
    let mut child = command.stdin(Stdio::null()).stderr(Stdio::piped()).spawn()?;
    let mut stderr = Vec::new();
    child.stderr.take().expect("it is piped").read_to_end(&mut stderr)?;
    let usage = child.wait4()?;
    let seconds = start.elapsed().as_secs_f64();

    if usage.status.code() == Some(process::TIMED_OUT) {
        return Ok(None);
    }
    let output = Output { status: usage.status, stdout: Vec::new(), stderr };
    ensure!(output.status.success(), "{command:?} failed: {}", process::describe_failure(&output));
    let cpu_seconds = (usage.rusage.utime + usage.rusage.stime).as_secs_f64();
    Ok(Some(Cost { seconds, cpu_seconds, peak_bytes: usage.rusage.maxrss }))
}
