//! Asks clang's driver what it would run. Its answer has every response file, default and depfile
//! name worked out, so pareir needs no list of clang's options.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use bstr::{ByteSlice, ByteVec};

use super::answer::Answer;
use super::{ccache, driver_reports, launcher};
use crate::command::{self, ToolCommand};
use crate::interruption::ScratchFolder;
use crate::version::{ask_version, version_after};

const VERSION_MARKER: &str = "clang version ";

/// With these, the driver lists jobs but would run none.
const DRY_RUN_OPTIONS: [&str; 2] = ["-###", "-fdriver-only"];

/// Options of a job whose value is the driver's command line, for the object to record.
const RECORDING_OPTIONS: [&str; 2] = ["-record-command-line", "-dwarf-debug-flags"];

/// What `clang -###` answers, and a place to carry it out.
pub(crate) struct DriverJobs {
    /// Zero for a tool that is not clang.
    pub(crate) clang_version: u32,
    /// Empty if the call is best left to clang, as when it is in error.
    pub(crate) jobs: Vec<ToolCommand>,
    /// What the driver itself would have printed.
    pub(crate) diagnostics: String,
    /// The driver found an error in the call.
    pub(crate) has_refused: bool,
    has_other_text: bool,
    /// The call, without the launchers that would cache it or send it away.
    call: ToolCommand,
    /// Holds the files that pass from one job to the next.
    scratch: ScratchFolder,
}

impl DriverJobs {
    /// `defaults` go before the arguments of `call`, which can thus override them. Warns if the
    /// program is not clang, since nothing will then be optimized.
    pub(crate) fn ask(call: &ToolCommand, defaults: &[&str]) -> Result<Self> {
        let call = launcher::strip_caches(call);
        let name = call.name();
        let scratch = ScratchFolder::new()?;

        let mut question = vec!["-###"];
        // The driver cannot see the terminal, since its standard error is our pipe.
        if io::stderr().is_terminal() {
            question.push("-fcolor-diagnostics");
        }
        let mut clang = Command::new(&call.program);
        clang.args(&question).args(defaults).args(&call.arguments);
        clang.env("TMPDIR", scratch.path()).stdin(Stdio::null());
        let printed = command::capture(ccache::bypass(&mut clang))?;
        let answer = Answer::parse(&printed.stderr);
        let mut answer = answer.with_context(|| format!("cannot read the commands of {name}"))?;

        // Questions such as `-dumpversion` are answered before the banner is printed.
        let clang_version = version_after(VERSION_MARKER, &printed.stderr)
            .or_else(|| ask_version(&call.program, "--version", VERSION_MARKER));
        if clang_version.is_none() {
            // GCC knows `-###` too. A build that uses it would get nothing but warnings.
            let is_gcc = version_after("gcc version ", &printed.stderr).is_some();
            ensure!(!is_gcc && answer.jobs.is_empty(), "{name} is not clang");
            eprintln!(
                "warning: {name} is neither clang nor a launcher that pareir knows, so pareir optimizes nothing"
            );
        }

        let has_refused = !printed.status.success() || answer.has_error;
        if has_refused || DRY_RUN_OPTIONS.iter().any(|option| call.has(option)) {
            answer.jobs.clear();
        }
        for job in &mut answer.jobs {
            unrecord(job, &question);
        }
        Ok(Self {
            clang_version: clang_version.unwrap_or(0),
            jobs: answer.jobs,
            diagnostics: answer.diagnostics,
            has_refused: has_refused && clang_version.is_some(),
            has_other_text: answer.has_other_text || !printed.stdout.is_empty(),
            call,
            scratch,
        })
    }

    /// Whether the driver would print or write more than [`Self::diagnostics`] and the jobs do.
    pub(crate) fn has_own_reports(&self) -> bool {
        let serializes = |job: &ToolCommand| job.has("-serialize-diagnostic-file");
        self.has_other_text
            || driver_reports::are_asked_for(&self.call)
            || (!self.diagnostics.is_empty() && self.jobs.iter().any(serializes))
    }

    /// The whole call, for clang to carry out by itself.
    pub(crate) fn plain_process(&self) -> Command {
        let mut process = self.call.process();
        ccache::bypass(&mut process);
        process
    }

    /// A path in a folder that is removed with `self`.
    pub(crate) fn scratch_file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    pub(crate) fn is_scratch_file(&self, path: &Path) -> bool {
        path.starts_with(self.scratch.path())
    }

    pub(crate) fn process(&self, job: &ToolCommand) -> Result<Command> {
        job.process_within_limits(&self.scratch_file("arguments"))
    }

    pub(crate) fn run(&self, job: &ToolCommand) -> Result<()> {
        command::run(&mut self.process(job)?)
    }
}

/// Takes the words of our `question` out of the command lines that `job` would record.
fn unrecord(job: &mut ToolCommand, question: &[&str]) {
    let added = format!(" {}", question.join(" "));
    for option in RECORDING_OPTIONS {
        let Some(position) = job.value_position(option) else { continue };
        let recorded: &mut OsString = &mut job.arguments[position];
        let without = recorded.as_encoded_bytes().replacen(&added, "", 1);
        if let Ok(without) = without.into_os_string() {
            *recorded = without;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::unrecord;
    use crate::command::ToolCommand;

    #[test]
    fn the_question_is_not_recorded() {
        let job = |line| ToolCommand::from_words(["clang", "-dwarf-debug-flags", line]).unwrap();
        let mut asked = job("clang --driver-mode=g++ -### -fcolor-diagnostics -c a.c");
        unrecord(&mut asked, &["-###", "-fcolor-diagnostics"]);
        assert_eq!(asked, job("clang --driver-mode=g++ -c a.c"));
    }
}
