//! Asks clang's driver what it would run. Its answer has every response file, default and depfile
//! name worked out, so pareir needs no list of clang's options.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::command::{self, ToolCommand};
use crate::version::version_after;

const DIAGNOSTIC_MARKS: [&str; 3] = ["warning: ", "error: ", "note: "];

/// What `clang -###` answers, and a place to carry it out.
pub(crate) struct DriverJobs {
    /// Zero for a tool that is no compiler.
    pub(crate) clang_version: u32,
    /// Empty if the call is best left to clang, as when it is in error.
    pub(crate) jobs: Vec<ToolCommand>,
    /// What the driver itself would have printed.
    pub(crate) diagnostics: String,
    /// Holds the files that pass from one job to the next.
    scratch: TempDir,
}

impl DriverJobs {
    /// `defaults` go before the arguments of `call`, which can thus override them.
    pub(crate) fn ask(call: &ToolCommand, defaults: &[&str]) -> Result<Self> {
        let scratch = TempDir::with_prefix("pareir-")?;
        let name = call.program.display().to_string();
        let mut clang = Command::new(&call.program);
        clang.arg("-###");
        // The driver cannot see the terminal, since its standard error is our pipe.
        if io::stderr().is_terminal() {
            clang.arg("-fcolor-diagnostics");
        }
        clang.args(defaults).args(&call.arguments);
        clang.env("TMPDIR", scratch.path()).stdin(Stdio::null());
        let answer = clang.output().with_context(|| format!("cannot run {name}"))?;

        let (mut jobs, diagnostics) = parse_answer(&name, &answer.stderr)?;
        let clang_version = version_after("clang version ", &answer.stderr);
        // GCC knows `-###` too, and would build everything unoptimized without a word.
        let is_gcc = version_after("gcc version ", &answer.stderr).is_some();
        let is_compiler = is_gcc || !jobs.is_empty();
        ensure!(clang_version.is_some() || !is_compiler, "{name} is not clang");

        let has_failed = !answer.status.success() || diagnostics.contains("error: ");
        if has_failed || call.has("-###") {
            jobs.clear();
        }
        Ok(Self { clang_version: clang_version.unwrap_or(0), jobs, diagnostics, scratch })
    }

    /// A path in a folder that is removed with `self`.
    pub(crate) fn scratch_file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub(crate) fn process(&self, job: &ToolCommand) -> Result<Command> {
        job.process_within_limits(&self.scratch_file("arguments"))
    }

    pub(crate) fn run(&self, job: &ToolCommand) -> Result<()> {
        command::run(&mut self.process(job)?)
    }
}

/// The jobs and the diagnostics in the `answer` of the driver called `name`.
fn parse_answer(name: &str, answer: &[u8]) -> Result<(Vec<ToolCommand>, String)> {
    let mut jobs = Vec::new();
    let mut diagnostics = String::new();
    for line in answer.split(|&byte| byte == b'\n') {
        let text = String::from_utf8_lossy(line);
        if line.starts_with(b" \"") {
            let job = parse_job(line);
            jobs.push(job.with_context(|| format!("cannot read this command of {name}:{text}"))?);
        } else if DIAGNOSTIC_MARKS.iter().any(|mark| text.contains(mark)) {
            diagnostics.push_str(&text);
            diagnostics.push('\n');
        }
    }
    Ok((jobs, diagnostics))
}

fn parse_job(line: &[u8]) -> Option<ToolCommand> {
    ToolCommand::from_words(shlex::split(str::from_utf8(line).ok()?)?)
}

#[cfg(test)]
mod tests {
    use super::parse_answer;
    use crate::command::{ToolCommand, command};

    #[test]
    fn jobs_and_diagnostics_are_told_from_the_banner() {
        let answer = br#"clang version 22.1.8
clang: warning: argument unused during compilation: '-s'
 (in-process)
 "clang" "-cc1" "-D" "A=\"b c\""
 "ld" "a.o"
"#;
        let (jobs, diagnostics) = parse_answer("clang", answer).unwrap();
        let compile = ToolCommand::from_words(["clang", "-cc1", "-D", "A=\"b c\""]).unwrap();
        assert_eq!(jobs, [compile, command("ld a.o")]);
        assert_eq!(diagnostics, "clang: warning: argument unused during compilation: '-s'\n");
    }

    #[test]
    fn a_job_that_is_cut_off_is_an_error() {
        let error = parse_answer("cc", b" \"cc\" \"-c").unwrap_err();
        assert_eq!(error.to_string(), "cannot read this command of cc: \"cc\" \"-c");
    }
}
