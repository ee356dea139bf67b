//! Running other programs.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Output;

use anyhow::{Result, anyhow, ensure};
use xshell::{Cmd, Shell};

/// Finds a program of the Debian package `package`.
pub(crate) fn tool(name: &str, package: &str) -> Result<PathBuf> {
    which::which(name)
        .map_err(|_| anyhow!("{name} is missing; install it with `apt-get install {package}`"))
}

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
    let status = match output.status.code() {
        Some(TIMED_OUT) => "out of time".to_owned(),
        _ => output.status.to_string(),
    };
    format!("{status}{}", lines.collect::<String>())
}

/// The exit status of a command that [`with_time_limit`] stopped.
pub(crate) const TIMED_OUT: i32 = 124;

/// Starts a command line for `program`, which is stopped with all its children after `seconds`.
pub(crate) fn with_time_limit(sh: &Shell, seconds: u32, program: impl AsRef<OsStr>) -> Cmd<'_> {
    sh.cmd("timeout").arg(seconds.to_string()).arg(program)
}

/// Makes `word` one word for a shell.
pub(crate) fn quote(word: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_=+,./:".contains(letter);
    if word.chars().all(is_plain) {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}
