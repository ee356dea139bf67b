//! What jobs have printed, held back until it is known whether clang would have said the same.

use std::io::{self, Write};
use std::process::Output;

use anyhow::{Result, bail};

use crate::command::ToolFailed;

pub(super) struct Transcript {
    stdout: Vec<u8>,
    stderr: Vec<u8>,
    /// The messages that a plain run of clang does not print, since pareir is their cause.
    news: Vec<u8>,
    /// The status of the first job that failed.
    failure: Option<u8>,
    pub(super) reads_as_clangs: bool,
}

impl Transcript {
    pub(super) fn new() -> Self {
        Self {
            stdout: Vec::new(),
            stderr: Vec::new(),
            news: Vec::new(),
            failure: None,
            reads_as_clangs: true,
        }
    }

    /// Returns whether the job that printed `output` succeeded.
    pub(super) fn add(&mut self, output: &Output) -> bool {
        self.stdout.extend(&output.stdout);
        self.stderr.extend(&output.stderr);
        if !output.status.success() {
            self.failure.get_or_insert(output.status.code().map_or(1, |code| code as u8));
        }
        output.status.success()
    }

    pub(super) fn add_news(&mut self, messages: &[u8]) {
        self.news.extend(messages);
    }

    pub(super) fn add_own_warning(&mut self, warning: &str) {
        let line = format!("warning: {warning}\n");
        self.stderr.extend(line.as_bytes());
        self.news.extend(line.as_bytes());
    }

    /// Prints everything, and fails if a job did.
    pub(super) fn replay(&self) -> Result<()> {
        io::stderr().write_all(&self.stderr)?;
        self.replay_standard_output()?;
        self.result()
    }

    pub(super) fn replay_standard_output(&self) -> io::Result<()> {
        let mut stdout = io::stdout();
        stdout.write_all(&self.stdout)?;
        stdout.flush()
    }

    pub(super) fn replay_news(&self) -> io::Result<()> {
        io::stderr().write_all(&self.news)
    }

    pub(super) fn result(&self) -> Result<()> {
        match self.failure {
            Some(status) => bail!(ToolFailed { status }),
            None => Ok(()),
        }
    }
}
