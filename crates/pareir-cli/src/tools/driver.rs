//! Asks clang what it would run. Its answer has every response file, default and depfile name
//! worked out, so pareir needs no list of its options.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow};
use tempfile::TempDir;

use super::{run, version_after};

/// A program, and then its arguments.
pub(super) type Job = Vec<OsString>;

pub(super) struct Plan {
    pub(super) clang_version: u32,
    pub(super) jobs: Vec<Job>,
    /// The driver's own, which it would have printed.
    pub(super) diagnostics: String,
    /// Holds the files that pass from one job to the next.
    pub(super) scratch: TempDir,
}

impl Plan {
    /// `call` is the compiler with its arguments. With no jobs, the call is best left to it.
    pub(super) fn ask(call: &[OsString], defaults: &[&str]) -> Result<Self> {
        let (scratch, name) = (TempDir::with_prefix("pareir-")?, call[0].display());
        let mut clang = Command::new(&call[0]);
        // The driver cannot see the terminal from here.
        clang.arg("-###").args(io::stderr().is_terminal().then_some("-fcolor-diagnostics"));
        clang.args(defaults).args(&call[1..]).env("TMPDIR", scratch.path()).stdin(Stdio::null());
        let answer = clang.output().with_context(|| format!("cannot run {name}"))?;
        let clang_version = version_after("clang version ", &answer.stderr);
        let (mut jobs, mut diagnostics) = (Vec::new(), String::new());
        for line in answer.stderr.split(|&byte| byte == b'\n') {
            let text = String::from_utf8_lossy(line);
            if line.starts_with(b" \"") {
                jobs.push(
                    job(line)
                        .ok_or_else(|| anyhow!("cannot read this command of {name}:{text}"))?,
                );
            } else if ["warning: ", "error: ", "note: "].iter().any(|mark| text.contains(mark)) {
                diagnostics += &format!("{text}\n");
            }
        }
        // GCC knows `-###` too, and would build everything unoptimized without a word.
        let is_compiler =
            !jobs.is_empty() || version_after("gcc version ", &answer.stderr).is_some();
        anyhow::ensure!(clang_version.is_some() || !is_compiler, "{name} is not clang");
        if !answer.status.success()
            || diagnostics.contains("error: ")
            || call.iter().any(|it| it == "-###")
        {
            jobs.clear();
        }
        Ok(Self { clang_version: clang_version.unwrap_or(0), jobs, diagnostics, scratch })
    }

    /// A command line that is too long for the system goes through a file.
    pub(super) fn command(&self, job: &[OsString]) -> Result<Command> {
        const MOST_BYTES: usize = 30_000;
        let (mut command, path) = (Command::new(&job[0]), self.scratch.path().join("arguments"));
        if job.iter().map(|it| it.len() + 1).sum::<usize>() < MOST_BYTES {
            command.args(&job[1..]);
            return Ok(command);
        }
        let quote = |it: &OsString| {
            format!("\"{}\"\n", it.to_string_lossy().replace('\\', "\\\\").replace('"', "\\\""))
        };
        std::fs::write(&path, String::from_iter(job[1..].iter().map(quote)))?;
        command.arg(format!("@{}", path.display()));
        Ok(command)
    }

    pub(super) fn run(&self, job: &[OsString]) -> Result<()> {
        run(&mut self.command(job)?)
    }
}

fn job(line: &[u8]) -> Option<Job> {
    shlex::bytes::split(line)?
        .into_iter()
        .map(|word| String::from_utf8(word).ok().map(OsString::from))
        .collect()
}

pub(super) fn pass_through(call: &[OsString]) -> Result<()> {
    run(Command::new(&call[0]).args(&call[1..]))
}

/// Where the value of `option` is.
pub(super) fn value_position(job: &[OsString], option: &str) -> Option<usize> {
    Some(job.iter().rposition(|it| it == option)? + 1).filter(|&it| it < job.len())
}
