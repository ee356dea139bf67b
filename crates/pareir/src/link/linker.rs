//! The incremental link, for build tools.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use pareir_toolchain::{JobSlots, ToolCommand};

use super::{Effort, Inspection, LinkOptions, LinkSession, Objective, link};
use crate::{Cache, Error, ErrorKind, Pipeline};

/// Does what `pareir link` does, in this process. It runs clang and lld, and nothing of pareir's.
///
/// LLVM's work on each partition is kept in a [`Cache`]. Keep one linker for each program, since it
/// also holds what the last link read and worked out.
///
/// ```no_run
/// use pareir::{Cache, Linker};
///
/// let mut linker = Linker::new(Cache::new("build/cache"))?;
/// let linked = linker.link(["clang", "-flto", "-Oz", "main.o", "util.o", "-o", "app"])?;
/// println!("{} of {} jobs ran", linked.jobs_run, linked.jobs_total);
/// # Ok::<(), pareir::Error>(())
/// ```
#[derive(Debug)]
pub struct Linker {
    session: LinkSession,
    cache: Cache,
    pipeline: Pipeline,
    threads: usize,
}

/// What a [`Linker`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Linked {
    /// The file that was made. `None` if the command links nothing.
    pub output: Option<PathBuf>,
    /// Warnings and notes, one line each. Those of clang and lld go to standard error.
    pub messages: Vec<String>,
    /// How many jobs of LLVM's the program takes. It is 0 if no input was bitcode.
    pub jobs_total: usize,
    /// How many of those were not in the cache.
    pub jobs_run: usize,
}

impl Linker {
    /// A linker that runs [`Pipeline::smallest`], with one job for each core.
    pub fn new(cache: Cache) -> Result<Self, Error> {
        Self::with_threads(cache, 0)
    }

    /// A linker that runs up to `threads` jobs at once; 0 means one for each core.
    pub fn with_threads(cache: Cache, threads: usize) -> Result<Self, Error> {
        let session = LinkSession::new(threads)?;
        Ok(Self { session, cache, pipeline: Pipeline::smallest(), threads })
    }

    /// Sets what runs on the whole program, between LLVM's optimizer and its code generator. It can
    /// have passes of your own.
    pub fn set_pipeline(&mut self, pipeline: Pipeline) {
        self.pipeline = pipeline;
    }

    /// Carries out a command of clang, whose first word is the program.
    pub fn link(
        &mut self,
        command: impl IntoIterator<Item: Into<OsString>>,
    ) -> Result<Linked, Error> {
        let call = ToolCommand::from_words(command);
        let call = call.ok_or_else(|| Error::new(ErrorKind::Link, "the command is empty"))?;
        if self.session.is_outgrown() {
            self.session = LinkSession::new(self.threads)?;
        }

        let messages = Mutex::new(Vec::new());
        let keep = |line: &str| {
            messages.lock().unwrap_or_else(PoisonError::into_inner).push(line.to_owned());
        };
        let options = LinkOptions {
            pipeline: self.pipeline.clone(),
            effort: Effort::default(),
            objective: Objective::default(),
            bisect_limit: None,
            wants_remarks: false,
            inspection: Inspection::default(),
            partitions: None,
            cache: Some(self.cache.clone()),
            session: Some(&self.session),
            slots: JobSlots::new(self.threads),
            on_progress: &|_| {},
            on_message: &keep,
            on_module: None,
        };
        let report = link(&call, &options).map_err(|error| {
            let kind = error.downcast_ref().map_or(ErrorKind::Link, Error::kind);
            Error::new(kind, format!("{error:#}"))
        })?;

        let jobs = report.stats.jobs();
        let messages = messages.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Linked { output: report.output, messages, jobs_total: jobs.total, jobs_run: jobs.run })
    }
}
