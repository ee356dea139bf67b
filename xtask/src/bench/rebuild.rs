//! What a build pays after one edit, from file to file.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};

use super::measure::PATIENCE_SECONDS;
use super::report::time;
use super::{Bench, Format, Pipeline, SCALAR, SIZE, VERIFY};
use crate::{compare, corpus, project, table};

pub(super) const TITLE: &str = "rebuild";

/// The pipelines of the table, each with the variant of SQLite that it runs on.
const ROWS: &[(Pipeline, &str)] = &[
    (VERIFY, "Oz"),
    (SCALAR, "Oz"),
    (SCALAR, "fe-g"),
    (Pipeline { format: Format::Bitcode, ..SCALAR }, "fe-g"),
    (Pipeline { format: Format::Text, ..SIZE }, "Oz"),
    (SIZE, "Oz"),
];

/// The wall times of three ways to do the run after the edit, in seconds.
pub(super) struct RebuildTimes {
    cold: f64,
    cached: f64,
    resident: f64,
}

impl RebuildTimes {
    /// With the cache and with a resident process, as shares of the cold run.
    pub(super) fn shares(&self) -> [String; 2] {
        [self.cached, self.resident].map(|seconds| format!("{:.2}", seconds / self.cold))
    }
}

pub(super) fn run(bench: &Bench) -> Result<()> {
    table::heading(
        "After a line with a new string is added to SQLite's source, which renumbers what follows.",
        &["Pipeline", "Module", "Cold", "Cache", "Resident"],
    );
    for (pipeline, variant) in ROWS {
        let scratch = project::scratch_dir()?;
        let version = |program: &str| -> Result<PathBuf> {
            let text = corpus::select(&[format!("{program}.{variant}")])?[0].build()?;
            bench.in_format(&text, pipeline.format, scratch.path().join(format!("{program}.bc")))
        };
        let times = measure(bench, &version("sqlite")?, &version("sqlite-edited")?, pipeline)?;
        let [cached, resident] = times.shares();
        let title = format!("`{}`", pipeline.title());
        table::row(&[title, format!("sqlite.{variant}"), time(times.cold), cached, resident]);
    }
    Ok(())
}

/// Each way starts afresh with `before`, and is then timed on `after`.
pub(super) fn measure(
    bench: &Bench,
    before: &Path,
    after: &Path,
    pipeline: &Pipeline,
) -> Result<RebuildTimes> {
    let scratch = project::scratch_dir()?;
    let [input, cold, output] = ["in", "cold", "out"]
        .map(|name| scratch.path().join(name).with_extension(pipeline.format.extension()));
    let cache = scratch.path().join("cache");
    let timed = |version: &Path, output: &Path, way: &[&str]| -> Result<f64> {
        fs::copy(version, &input)?;
        let start = Instant::now();
        bench.pareir.opt(&input, output, &[&["-p", pipeline.ours], way].concat())?;
        Ok(start.elapsed().as_secs_f64())
    };
    let rebuild = |way: &[&str]| -> Result<f64> {
        timed(before, &output, way)?;
        let seconds = timed(after, &output, way)?;
        compare::same_bytes(&cold, &output).with_context(|| format!("with {way:?}"))?;
        Ok(seconds)
    };

    let mut best = [f64::INFINITY; 3];
    let start = Instant::now();
    // Replacing a file takes time too, so the cold run gets one to replace.
    fs::copy(before, &cold)?;
    for _ in 0..bench.options.runs {
        fs::create_dir(&cache)?;
        let times = [
            timed(after, &cold, &[])?,
            rebuild(&["--cache", &cache.to_string_lossy()])?,
            rebuild(&["--resident"])?,
        ];
        fs::remove_dir_all(&cache)?;
        bench.pareir.stop_residents()?;
        best = std::array::from_fn(|way| best[way].min(times[way]));
        if start.elapsed().as_secs_f64() > PATIENCE_SECONDS {
            break;
        }
    }
    let [cold, cached, resident] = best;
    Ok(RebuildTimes { cold, cached, resident })
}
