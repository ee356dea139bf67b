//! Runs the jobs of one call, as clang's driver would.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result};

use super::split::Split;
use super::transcript::Transcript;
use crate::clang::{CompileJob, DriverJobs};
use crate::command::{self, ToolCommand, remove_output};
use crate::optimizer::Optimizer;

const STANDARD_OUTPUT_NAMES: [&str; 3] = ["-", "/dev/stdout", "/dev/fd/1"];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Round {
    First,
    /// clang has said all that it has to say about the call, and has written its reports.
    AfterPlainClang,
}

pub(super) struct Jobs<'a, O> {
    pub(super) driver: &'a DriverJobs,
    pub(super) optimizer: &'a O,
    /// A copy of standard input, if that is a source. More than one process may have to read it.
    saved_input: Option<PathBuf>,
}

impl<'a, O: Optimizer> Jobs<'a, O> {
    pub(super) fn new(driver: &'a DriverJobs, optimizer: &'a O) -> Result<Self> {
        let mut saved_input = None;
        if inputs(driver).any(|input| input == "-") {
            let copy = saved_input.insert(driver.scratch_file("standard-input"));
            io::copy(&mut io::stdin(), &mut File::create(copy)?)
                .context("cannot read standard input")?;
        }
        Ok(Self { driver, optimizer, saved_input })
    }

    /// Whether it is known beforehand that the jobs alone cannot give all that clang gives.
    pub(super) fn need_plain_run(&self) -> bool {
        let mut compilations = self.driver.jobs.iter().filter_map(CompileJob::parse);
        let has_reports =
            self.driver.has_own_reports() || compilations.any(|job| job.has_indivisible_report());
        has_reports && self.can_run_again()
    }

    /// A pipe, such as a shell's `<(...)`, can be read only once.
    pub(super) fn can_run_again(&self) -> bool {
        inputs(self.driver).all(|input| input.is_file() || !input.exists() || input == "/dev/null")
    }

    /// The files that the call leaves.
    pub(super) fn outputs(&self) -> impl Iterator<Item = &Path> {
        let outputs = self.driver.jobs.iter().filter_map(|job| job.value_of("-o")).map(Path::new);
        outputs.filter(|&output| output != "-" && !self.driver.is_scratch_file(output))
    }

    pub(super) fn write_to_standard_output(&self) -> bool {
        let mut outputs = self.driver.jobs.iter().filter_map(|job| job.value_of("-o"));
        outputs.any(|output| STANDARD_OUTPUT_NAMES.iter().any(|name| output == *name))
    }

    /// Has clang carry out the whole call by itself, and say what it says.
    pub(super) fn run_plain_clang(&self) -> Result<()> {
        let mut clang = self.driver.plain_process();
        if self.write_to_standard_output() {
            clang.stdout(Stdio::null());
        }
        command::run(self.with_input(&mut clang)?)
    }

    pub(super) fn run(&self, round: Round) -> Result<Transcript> {
        let mut transcript = Transcript::new();
        // As with clang, a failure stops only the jobs that need its output.
        let mut missing_files = Vec::new();
        for (number, job) in self.driver.jobs.iter().enumerate() {
            let lacks_input = missing_files.iter().any(|file| job.has(file));
            if lacks_input || !self.run_job(number, job, round, &mut transcript)? {
                let output = job.value_of("-o");
                // As with clang, a failure leaves no old output behind.
                if let Some(output) = output.filter(|_| !lacks_input || round != Round::First) {
                    remove_output(Path::new(output));
                }
                missing_files.extend(output);
            }
        }
        Ok(transcript)
    }

    /// Returns whether the job succeeded.
    fn run_job(
        &self,
        number: usize,
        job: &ToolCommand,
        round: Round,
        transcript: &mut Transcript,
    ) -> Result<bool> {
        if !CompileJob::makes_machine_code(job) {
            return self.run_whole(job, transcript);
        }
        let job = CompileJob::parse(job).context("clang's command has no output or no input")?;
        Split::new(self, number, job, round).run(transcript)
    }

    /// Runs a job as it is, and returns whether it succeeded.
    pub(super) fn run_whole(&self, job: &ToolCommand, transcript: &mut Transcript) -> Result<bool> {
        let output = self.capture(job)?;
        if !output.status.success() {
            // The driver adds a line of its own, or a report on a crash.
            transcript.reads_as_clangs = false;
            transcript.add_news(&output.stderr);
        }
        Ok(transcript.add(&output))
    }

    pub(super) fn capture(&self, job: &ToolCommand) -> Result<Output> {
        command::capture(self.with_input(&mut self.driver.process(job)?)?)
    }

    fn with_input<'p>(&self, process: &'p mut Command) -> Result<&'p mut Command> {
        match &self.saved_input {
            Some(copy) => Ok(process.stdin(File::open(copy)?)),
            None => Ok(process),
        }
    }
}

/// The sources of the jobs that clang runs itself, each of which ends with its input.
fn inputs(driver: &DriverJobs) -> impl Iterator<Item = &Path> {
    let own_jobs = driver.jobs.iter().filter(|job| job.has("-cc1") || job.has("-cc1as"));
    own_jobs.filter_map(|job| job.arguments.last()).map(Path::new)
}
