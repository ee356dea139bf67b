//! The link as lld would do it alone, to compare with.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;

use super::{Link, scratch};
use crate::command::check_status;

/// Options whose files the jobs of our own link write at the same time.
const SIDE_FILES: &[&str] = &["dwo_dir", "opt-remarks-filename"];

impl Link {
    /// Links into a temporary folder, and returns the program. `None` if that fails, which our own
    /// link will then explain.
    pub fn stock_program(&self) -> Result<Option<Vec<u8>>> {
        let folder = self.scratch.new_folder()?;
        // A program can record its own name.
        let output = folder.join(Path::new(self.name()).file_name().unwrap_or_default());
        let mut link = self.job.command_with(|argument| !argument.is_option(SIDE_FILES));
        link.arguments.extend(["-o".into(), output.clone().into()]);
        for job in [link].into_iter().chain(self.later_jobs_for(&output)) {
            if !job.capture(&folder)?.status.success() {
                return Ok(None);
            }
        }
        scratch::read(output).map(Some)
    }

    /// Replaces the program and its side files with lld's own. Our link has printed the warnings.
    pub fn link_stock_program(&self) -> Result<()> {
        let folder = self.scratch.new_folder()?;
        for job in [&self.job.command].into_iter().chain(&self.later_jobs) {
            let result = job.capture(&folder)?;
            if !result.status.success() {
                _ = io::stderr().write_all(&result.stderr);
            }
            check_status(&job.name(), result.status)?;
        }
        Ok(())
    }
}
