//! Running other programs.

use std::process::Output;

use anyhow::{Result, ensure};
use xshell::Cmd;

/// Runs `command` to its end and captures what it printed, whatever its exit status.
pub(crate) fn capture(command: Cmd<'_>) -> Result<Output> {
    Ok(command.quiet().ignore_status().output()?)
}

/// Runs `command` and returns its standard output. Its standard error shows only if it fails.
pub(crate) fn run(command: Cmd<'_>) -> Result<String> {
    let description = command.to_string();
    let output = capture(command)?;
    ensure!(output.status.success(), "`{description}` failed: {}", describe_failure(&output));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// The exit status and the start of standard error.
pub(crate) fn describe_failure(output: &Output) -> String {
    let errors = String::from_utf8_lossy(&output.stderr);
    let lines = errors.lines().take(20).map(|line| format!("\n{line:.200}"));
    format!("{}{}", output.status, lines.collect::<String>())
}
