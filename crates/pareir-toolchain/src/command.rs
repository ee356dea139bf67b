//! A command line of any tool, and how to run it.

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::{Command, ExitStatus, Output, Stdio};
use std::{fmt, fs, iter};

use anyhow::{Context, Result, bail};
use bstr::ByteSlice;

use crate::interruption;

/// Windows allows 32,767 characters in a command line, which is the least of any system.
const MOST_BYTES: usize = 30_000;

/// The status that a shell reports after Ctrl-C.
const INTERRUPTED: u8 = 130;

/// A program and its arguments.
#[derive(Clone, Debug, PartialEq)]
pub struct ToolCommand {
    pub(crate) program: OsString,
    pub(crate) arguments: Vec<OsString>,
}

/// A tool failed, and has already said why.
#[derive(Debug)]
pub struct ToolFailed {
    /// The tool's exit status.
    pub status: u8,
}

impl ToolCommand {
    /// The first word is the program. `None` if there are no words.
    pub fn from_words(words: impl IntoIterator<Item: Into<OsString>>) -> Option<Self> {
        let mut words = words.into_iter().map(Into::into);
        let program = words.next()?;
        Some(Self { program, arguments: words.collect() })
    }

    /// The program, and then the arguments.
    pub(crate) fn words(&self) -> impl Iterator<Item = &OsStr> {
        iter::once(&self.program).chain(&self.arguments).map(OsString::as_os_str)
    }

    pub(crate) fn has(&self, word: impl AsRef<OsStr>) -> bool {
        self.arguments.iter().any(|argument| argument == word.as_ref())
    }

    /// The word after the last `option`, since tools let a later option override an earlier one.
    pub(crate) fn value_of(&self, option: &str) -> Option<&OsStr> {
        Some(&self.arguments[self.value_position(option)?])
    }

    /// Where [`Self::value_of`] is among the arguments, for the parsers of each tool.
    pub(crate) fn value_position(&self, option: &str) -> Option<usize> {
        let position = self.arguments.iter().rposition(|argument| argument == option)? + 1;
        (position < self.arguments.len()).then_some(position)
    }

    pub(crate) fn process(&self) -> Command {
        let mut process = Command::new(&self.program);
        process.args(&self.arguments);
        process
    }

    /// Like [`Self::process`], but arguments too long for the system go through `response_file`.
    pub(crate) fn process_within_limits(&self, response_file: &Path) -> Result<Command> {
        let argument_bytes: usize = self.arguments.iter().map(|word| word.len() + 1).sum();
        if self.program.len() + 1 + argument_bytes < MOST_BYTES {
            return Ok(self.process());
        }
        let lines = Vec::from_iter(self.arguments.iter().flat_map(|word| response_line(word)));
        fs::write(response_file, lines)?;
        let mut process = Command::new(&self.program);
        process.arg(OsString::from_iter([OsStr::new("@"), response_file.as_os_str()]));
        Ok(process)
    }

    /// Runs the command on our own standard streams. A status other than zero is a [`ToolFailed`].
    pub fn run(&self) -> Result<()> {
        run(&mut self.process())
    }

    /// Runs the command and keeps what it prints. A long one needs a file in `scratch`.
    pub(crate) fn capture(&self, scratch: &Path) -> Result<Output> {
        let mut process = self.process_within_limits(&scratch.join("arguments"))?;
        capture(process.stdin(Stdio::null()))
    }

    pub(crate) fn name(&self) -> String {
        self.program.display().to_string()
    }
}

fn response_line(word: &OsStr) -> Vec<u8> {
    let escaped = word.as_encoded_bytes().replace("\\", "\\\\").replace("\"", "\\\"");
    [b"\"", escaped.as_slice(), b"\"\n"].concat()
}

/// Runs `process` on our own standard streams. A status other than zero is a [`ToolFailed`].
pub(crate) fn run(process: &mut Command) -> Result<()> {
    let name = process.get_program().display().to_string();
    let status = interruption::spawn(process).and_then(|mut child| child.wait());
    interruption::halt_if_interrupted();
    check_status(&name, status.with_context(|| format!("cannot run {name}"))?)
}

/// Runs `process` and keeps what it prints. Its standard input is ours, unless it has been set.
pub(crate) fn capture(process: &mut Command) -> Result<Output> {
    let child = interruption::spawn(process.stdout(Stdio::piped()).stderr(Stdio::piped()));
    let output = child.and_then(|child| child.wait_with_output());
    interruption::halt_if_interrupted();
    output.with_context(|| format!("cannot run {}", process.get_program().display()))
}

/// Removes what a tool wrote to `path`, unless that is a link or a device such as `/dev/null`.
pub(crate) fn remove_output(path: &Path) {
    if fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_file()) {
        _ = fs::remove_file(path);
    }
}

/// A status other than zero is a [`ToolFailed`]. `name` is the tool's.
pub(crate) fn check_status(name: &str, status: ExitStatus) -> Result<()> {
    match status.code() {
        Some(0) => Ok(()),
        Some(code) => bail!(ToolFailed { status: code as u8 }),
        None if was_interrupted(status) => bail!(ToolFailed { status: INTERRUPTED }),
        None => bail!("{name} ended with {status}"),
    }
}

#[cfg(unix)]
fn was_interrupted(status: ExitStatus) -> bool {
    std::os::unix::process::ExitStatusExt::signal(&status) == Some(libc::SIGINT)
}

#[cfg(not(unix))]
fn was_interrupted(_: ExitStatus) -> bool {
    false
}

impl fmt::Display for ToolFailed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a tool exited with status {}", self.status)
    }
}

impl std::error::Error for ToolFailed {}

/// The command that `line` spells, for tests.
#[cfg(test)]
pub(crate) fn command(line: &str) -> ToolCommand {
    ToolCommand::from_words(line.split_whitespace()).unwrap()
}

#[cfg(test)]
mod tests {
    use super::{MOST_BYTES, command};

    #[test]
    fn the_last_value_of_an_option_counts() {
        assert_eq!(command("cc -o a -o b c").value_of("-o").unwrap(), "b");
        assert_eq!(command("cc -o a -o").value_of("-o"), None);
        assert_eq!(command("cc a").value_of("-o"), None);
    }

    #[test]
    fn only_a_long_command_goes_through_a_response_file() {
        let scratch = tempfile::tempdir().unwrap();
        let file = scratch.path().join("arguments");
        let short = command("cc a b").process_within_limits(&file).unwrap();
        assert_eq!(Vec::from_iter(short.get_args()), ["a", "b"]);

        let filler = "x".repeat(MOST_BYTES);
        let long = command(&format!(r#"cc a\"b {filler}"#)).process_within_limits(&file).unwrap();
        assert_eq!(Vec::from_iter(long.get_args()), [format!("@{}", file.display()).as_str()]);
        let written = std::fs::read_to_string(file).unwrap();
        assert_eq!(written, format!("\"a\\\\\\\"b\"\n\"{filler}\"\n"));
    }
}
