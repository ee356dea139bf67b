//! Keeps the reports of a plain run of clang from the jobs that run after it.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bstr::ByteSlice;

use super::CompileJob;
use crate::command::ToolCommand;

/// Each report's path and content.
pub(crate) struct PlainReports(Vec<(PathBuf, Vec<u8>)>);

impl PlainReports {
    /// Reads the reports that `jobs` would overwrite with less, or add to a second time.
    pub(crate) fn save(jobs: &[ToolCommand]) -> Self {
        // A device or a pipe has passed its content on.
        let files = jobs.iter().flat_map(reports_of).filter(|path| path.is_file());
        Self(files.filter_map(|path| fs::read(&path).ok().map(|content| (path, content))).collect())
    }

    pub(crate) fn restore(self) -> Result<()> {
        for (path, content) in self.0 {
            fs::write(&path, content)
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

fn reports_of(job: &ToolCommand) -> Vec<PathBuf> {
    let diagnostics = ["-serialize-diagnostic-file", "-diagnostic-log-file"];
    let diagnostics = diagnostics.iter().filter_map(|option| job.value_of(option)).map(Path::new);
    let words = job.arguments.iter().map(|word| word.as_encoded_bytes());
    let statistics = words.filter_map(|word| word.strip_prefix(b"-stats-file=")?.to_path().ok());
    let compilation = CompileJob::parse(job);
    let record = compilation.as_ref().and_then(CompileJob::binary_optimization_record);
    diagnostics.chain(statistics).chain(record).map(Path::to_owned).collect()
}
