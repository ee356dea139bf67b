//! The files that options ask for beside a result: remarks, statistics, sizes, maps and kept modules.

use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf, is_separator};

use anyhow::{Context, Result};
use indexmap::IndexSet;
use pareir::Remark;
use pareir::unstable::Moment;
use pareir_image::explain::SourceMap;
use pareir_image::report::Report;

use super::output::{Outputs, Sink};
use crate::arguments::Options;
use crate::ui::progress::ProgressLine;
use crate::ui::report::{page, table};

/// Ends the name of a report for a terminal, in a folder.
pub(crate) const TEXT_REPORT: &str = "report.txt";

/// The reports about one module or program. Each method does nothing unless its option is given.
pub(crate) struct Reports<'a> {
    options: &'a Options,
    /// The path of the source or the program. It names the reports that go into a folder.
    subject: &'a Path,
    outputs: &'a mut Outputs,
}

impl<'a> Reports<'a> {
    pub(crate) fn new(options: &'a Options, subject: &'a Path, outputs: &'a mut Outputs) -> Self {
        Self { options, subject, outputs }
    }

    pub(crate) fn remarks(&mut self, remarks: impl FnOnce() -> Vec<Remark>) -> Result<()> {
        let Some(path) = &self.options.remarks else { return Ok(()) };
        let path = file_or_in_folder(path, self.subject, "remarks.yaml")?;
        let write =
            |out: &mut Sink| remarks().iter().try_for_each(|remark| write!(out, "{remark}"));
        self.outputs.write(&path, write)
    }

    pub(crate) fn stats(&mut self, json: impl FnOnce() -> String) -> Result<()> {
        let Some(path) = &self.options.stats else { return Ok(()) };
        let path = file_or_in_folder(path, self.subject, "stats.json")?;
        self.outputs.write(&path, |out| out.write_all(json().as_bytes()))
    }

    /// The extension of each file chooses its form. A folder gets all three.
    pub(crate) fn sizes(&mut self, report: &Report) -> Result<()> {
        let mut paths = Vec::new();
        for path in &self.options.report {
            for suffix in [TEXT_REPORT, "report.html", "report.json"] {
                paths.push(file_or_in_folder(path, self.subject, suffix)?);
            }
        }
        for path in IndexSet::<PathBuf>::from_iter(paths) {
            let extension = path.extension().map(|extension| extension.to_ascii_lowercase());
            self.outputs.write(&path, |out| {
                match extension.as_ref().and_then(|extension| extension.to_str()) {
                    Some("html" | "htm") => {
                        out.write_all(page::render(report).into_string().as_bytes())
                    }
                    Some("json") => serde_json::to_writer_pretty(&mut *out, report)
                        .map_err(io::Error::from)
                        .and_then(|()| writeln!(out)),
                    _ => table::write(out, report),
                }
            })?;
        }
        Ok(())
    }

    pub(crate) fn map(&mut self, map: &SourceMap) -> Result<()> {
        let Some(path) = &self.options.map else { return Ok(()) };
        let path = file_or_in_folder(path, self.subject, "map.json")?;
        self.outputs.write(&path, |out| Ok(serde_json::to_writer(out, map)?))
    }
}

/// Publishes the module at once, since it is wanted most when a later step fails.
pub(crate) fn keep_module(
    options: &Options,
    subject: &Path,
    moment: Moment,
    write_bitcode: impl FnOnce(&mut Sink) -> io::Result<()>,
) -> Result<()> {
    let Some(folder) = &options.keep_modules else { return Ok(()) };
    let suffix = match moment {
        Moment::BeforePasses => "before.bc",
        Moment::AfterPasses => "after.bc",
    };
    let mut outputs = Outputs::new(ProgressLine::hidden());
    outputs.write(&in_folder(folder, subject, suffix)?, write_bitcode)?;
    outputs.publish()
}

/// A build has many subjects, so a path that ends in `/` is a folder with a file for each.
fn file_or_in_folder(path: &Path, subject: &Path, suffix: &str) -> Result<PathBuf> {
    let is_folder = path.to_string_lossy().ends_with(is_separator);
    if is_folder { in_folder(path, subject, suffix) } else { Ok(path.to_owned()) }
}

/// Keeps the subject's own folders, since `a/util.c` and `b/util.c` must not share a report.
fn in_folder(folder: &Path, subject: &Path, suffix: &str) -> Result<PathBuf> {
    let names = subject.components().filter(|part| matches!(part, Component::Normal(_)));
    let path = folder.join(PathBuf::from_iter(names)).with_added_extension(suffix);
    let parent = path.parent().unwrap_or(folder);
    fs::create_dir_all(parent).with_context(|| format!("cannot make {}", parent.display()))?;
    Ok(path)
}
