//! The files beside an object that the back end of a split compilation gets wrong by itself.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use bstr::ByteSlice;

use super::{CompileJob, time_trace};

/// What the front end wrote, which the back end is about to overwrite.
pub(crate) struct SideFiles {
    time_trace: Option<Vec<u8>>,
    optimization_record: Option<Vec<u8>>,
}

impl SideFiles {
    pub(crate) fn written_by(front_end: &CompileJob) -> Self {
        Self {
            time_trace: front_end.time_trace().and_then(|path| read(&path)),
            optimization_record: front_end.optimization_record().and_then(read),
        }
    }

    /// Makes the files of `back_end` read as those of `whole`, the job that was split.
    pub(crate) fn complete(&self, back_end: &CompileJob, whole: &CompileJob) -> Result<()> {
        if let (Some(path), Some(first)) = (back_end.time_trace(), &self.time_trace) {
            rewrite(&path, |second| time_trace::join(first, second))?;
        }
        if let (Some(path), Some(first)) =
            (back_end.optimization_record(), &self.optimization_record)
        {
            let is_list_of_documents = back_end.records_optimizations_as_yaml();
            rewrite(path, |second| is_list_of_documents.then(|| [first, second].concat()))?;
        }
        if let Some(path) = back_end.stack_usage() {
            // Without debug information, each line names the file that the module was read from.
            let module = back_end.input().as_os_str().as_encoded_bytes();
            let source = whole.input().as_os_str().as_encoded_bytes();
            rewrite(path, |lines| Some(lines.replace(module, source)))?;
        }
        Ok(())
    }
}

/// `None` for a device or a pipe, which has passed its content on.
fn read(path: &Path) -> Option<Vec<u8>> {
    path.is_file().then(|| fs::read(path).ok())?
}

fn rewrite(path: &Path, change: impl FnOnce(&[u8]) -> Option<Vec<u8>>) -> Result<()> {
    let Some(content) = read(path).and_then(|content| change(&content)) else { return Ok(()) };
    fs::write(path, content).with_context(|| format!("cannot write {}", path.display()))
}
