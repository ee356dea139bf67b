//! Runs commands in a scratch directory, and writes them down as a script that runs them again.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Result, ensure};
use tempfile::TempDir;
use xshell::Shell;

use crate::{process, project};

/// The usual time limit on a step. Each step takes well under a second.
const TIME_LIMIT_SECONDS: u32 = 20;

const ENVIRONMENT: [(&str, &str); 4] = [
    // Programs allocate nothing, and looking for leaks takes longer than they do.
    ("ASAN_OPTIONS", "detect_leaks=0"),
    // XRay's trampolines run only once its sleds are patched.
    ("XRAY_OPTIONS", "patch_premain=true"),
    // The directory that a wasm program may see.
    ("SCRATCH", "."),
    // A back end that crashes would spend seconds on naming its frames.
    ("LLVM_DISABLE_SYMBOLIZATION", "1"),
];

pub(super) struct Script {
    directory: TempDir,
    lines: Vec<String>,
    /// For each step from now on.
    pub(super) time_limit_seconds: u32,
}

impl Script {
    pub(super) fn new() -> Result<Script> {
        let lines = ENVIRONMENT.map(|(name, value)| format!("export {name}={value}"));
        let directory = project::scratch_dir()?;
        Ok(Script { directory, lines: lines.to_vec(), time_limit_seconds: TIME_LIMIT_SECONDS })
    }

    pub(super) fn directory(&self) -> &Path {
        self.directory.path()
    }

    /// Runs `command` with more `arguments`, and returns its standard output.
    pub(super) fn run(&mut self, command: &[String], arguments: &[&str]) -> Result<String> {
        let words = command.iter().map(String::as_str).chain(arguments.iter().copied());
        let words: Vec<_> = words.collect();
        let quoted: Vec<_> = words.iter().map(|word| process::quote(word)).collect();
        self.lines.push(format!("timeout {} {}", self.time_limit_seconds, quoted.join(" ")));

        let sh = Shell::new()?;
        sh.change_dir(self.directory());
        let command = process::with_time_limit(&sh, self.time_limit_seconds, words[0]);
        let output = process::capture(command.args(&words[1..]).envs(ENVIRONMENT))?;
        ensure!(output.status.success(), "{}", process::describe_failure(&output));
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }

    /// Makes the script write the last command's output to `file`.
    pub(super) fn redirect(&mut self, file: &str) {
        if let Some(line) = self.lines.last_mut() {
            *line += &format!(" > {file}");
        }
    }

    /// Adds a line that only the script runs: its counterpart of a check that failed here.
    pub(super) fn add_check(&mut self, line: String) {
        self.lines.push(line);
    }

    /// Copies the files to `destination`, and puts the script beside them as `repeat.sh`.
    pub(super) fn keep(&self, destination: &Path, title: &str) -> Result<()> {
        if destination.exists() {
            fs::remove_dir_all(destination)?;
        }
        project::copy_files(self.directory(), destination)?;
        let path = destination.join("repeat.sh");
        let lines = self.lines.join("\n");
        let text = format!("#!/bin/bash\n# {title}\nset -e\ncd \"$(dirname \"$0\")\"\n{lines}\n");
        fs::write(&path, text)?;
        Ok(fs::set_permissions(path, fs::Permissions::from_mode(0o755))?)
    }
}
