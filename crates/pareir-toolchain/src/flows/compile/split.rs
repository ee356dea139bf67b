//! Runs one compilation as a front end, the optimizer and a back end.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::Output;

use anyhow::{Result, ensure};
use bstr::ByteSlice;

use super::jobs::{Jobs, Round};
use super::transcript::Transcript;
use crate::clang::{CompileJob, SideFiles};
use crate::command::remove_output;
use crate::optimizer::Optimizer;

/// The status of a job that found errors in its source. Any other failure is a crash.
const SOURCE_IS_WRONG: i32 = 1;

pub(super) struct Split<'a, O> {
    jobs: &'a Jobs<'a, O>,
    job: CompileJob,
    round: Round,
    unoptimized: PathBuf,
    /// Is kept from the first round for the second.
    optimized: PathBuf,
}

impl<'a, O: Optimizer> Split<'a, O> {
    /// `number` tells the job from the others of its call.
    pub(super) fn new(jobs: &'a Jobs<'a, O>, number: usize, job: CompileJob, round: Round) -> Self {
        let unoptimized = jobs.driver.scratch_file(&format!("before-{number}.bc"));
        let optimized = jobs.driver.scratch_file(&format!("after-{number}.bc"));
        Self { jobs, job, round, unoptimized, optimized }
    }

    /// Returns whether the compilation succeeded.
    pub(super) fn run(&self, transcript: &mut Transcript) -> Result<bool> {
        if let Some(obstacle) = self.job.obstacle(self.jobs.driver.clang_version) {
            return self.run_unsplit(obstacle, transcript);
        }
        let has_succeeded = self.run_halves(transcript)?;
        // clang's driver counts the trace among the outputs.
        if let Some(trace) = self.job.time_trace().filter(|_| !has_succeeded) {
            remove_output(&trace);
        }
        Ok(has_succeeded)
    }

    fn run_halves(&self, transcript: &mut Transcript) -> Result<bool> {
        let front_end = self.job.front_end(&self.unoptimized);
        let printed = self.jobs.capture(&front_end.command())?;
        if !printed.status.success() {
            transcript.reads_as_clangs &= printed.status.code() == Some(SOURCE_IS_WRONG);
            transcript.add_news(&printed.stderr);
            return Ok(transcript.add(&printed));
        }
        if !is_bitcode_file(&self.unoptimized) {
            return self.run_unsplit("another action replaces code generation", transcript);
        }
        transcript.add(&printed);
        let side_files = SideFiles::written_by(&front_end);

        if !self.optimized.exists() {
            self.optimize().inspect_err(|_| remove_output(self.job.output()))?;
        }

        let back_end = self.back_end(&self.optimized);
        let mut printed = self.jobs.capture(&back_end.command())?;
        // A back end knows no source lines, and no `#pragma` that turns a warning off.
        if !printed.status.success() || !printed.stderr.is_empty() {
            transcript.reads_as_clangs = false;
            if self.round == Round::AfterPlainClang {
                printed = self.sift_complaints(printed, transcript)?;
            }
        }
        side_files.complete(&back_end, &self.job)?;
        Ok(transcript.add(&printed))
    }

    fn run_unsplit(&self, reason: &str, transcript: &mut Transcript) -> Result<bool> {
        let source = self.job.input().display();
        transcript.add_own_warning(&format!("{reason}, so clang compiles {source} without pareir"));
        self.jobs.run_whole(&self.job.command(), transcript)
    }

    fn optimize(&self) -> Result<()> {
        let name = self.job.input().to_string_lossy();
        let optimizer = self.jobs.optimizer;
        optimizer.optimize(&name, &self.unoptimized, &self.optimized, self.job.rules())?;
        if self.job.embeds_input() {
            self.prepare_for_embedding()?;
        }
        Ok(())
    }

    /// An object must embed bitcode as its clang writes it, with a symbol table.
    fn prepare_for_embedding(&self) -> Result<()> {
        for module in [&self.unoptimized, &self.optimized] {
            let encoder = self.back_end(module).front_end(module);
            let has_encoded = self.jobs.capture(&encoder.command())?.status.success();
            ensure!(
                has_encoded,
                "clang cannot read a module made of {}",
                self.job.input().display()
            );
        }
        // Merely reading a module changes its bytes, so one that no pass changed keeps its own.
        let is_unchanged = fs::read(&self.unoptimized)? == fs::read(&self.optimized)?;
        if is_unchanged && is_bitcode_file(self.job.input()) {
            fs::copy(self.job.input(), &self.optimized)?;
        }
        Ok(())
    }

    /// Finds out which of the back end's `complaints` are due to the optimizer, by trying the
    /// unoptimized module. Plain clang has judged the others. Returns the run that counts.
    fn sift_complaints(&self, complaints: Output, transcript: &mut Transcript) -> Result<Output> {
        if complaints.status.success() && warnings_and_errors(&complaints).next().is_none() {
            return Ok(complaints);
        }
        let baseline = self.jobs.capture(&self.back_end(&self.unoptimized).command())?;
        if baseline.status.success() && !complaints.status.success() {
            transcript.add_news(&complaints.stderr);
            return Ok(complaints);
        }
        if complaints.status.success() {
            let is_new = |line: &&[u8]| !baseline.stderr.contains_str(without_place(line));
            let news = warnings_and_errors(&complaints).filter(is_new);
            news.for_each(|line| transcript.add_news(line));
        }
        let silent =
            self.jobs.capture(&self.back_end(&self.optimized).without_warnings().command())?;
        if !silent.status.success() {
            transcript.add_news(&silent.stderr);
        }
        Ok(silent)
    }

    fn back_end(&self, module: &Path) -> CompileJob {
        self.job.back_end(module, self.jobs.driver.clang_version)
    }
}

fn warnings_and_errors(output: &Output) -> impl Iterator<Item = &[u8]> {
    let lines = output.stderr.lines_with_terminator();
    lines.filter(|line| line.contains_str("warning: ") || line.contains_str("error: "))
}

/// A back end takes a place in the source for one in its own input, which differs between modules.
fn without_place(warning: &[u8]) -> &[u8] {
    &warning[warning.find("warning: ").unwrap_or(0)..]
}

fn is_bitcode_file(path: &Path) -> bool {
    let mut magic = [0; 4];
    // Opening a named pipe would block.
    let is_read =
        path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok();
    is_read && pareir_bitcode::is_bitcode(&magic)
}
