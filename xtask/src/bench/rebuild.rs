//! What a build pays after one edit to SQLite, from file to file.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result};

use super::report::time;
use super::{Bench, Format, Peer, Pipeline};
use crate::llvm::Llvm;
use crate::worker::Worker;
use crate::{compare, corpus, project};

pub(super) const TITLE: &str = "rebuild";

/// The pipelines of the table, each with the variant of SQLite that it runs on.
const ROWS: &[(Pipeline, &str)] = &[
    (super::SCALAR, "fe-g"),
    (Pipeline { format: Format::Bitcode, ..super::SCALAR }, "fe-g"),
    (super::SIZE, "Oz"),
];

pub(super) fn run(bench: &Bench) -> Result<()> {
    println!(
        "\nAfter one edit to SQLite, file to file: wall time, best of {}\n",
        bench.options.runs
    );
    println!(
        "| Pipeline | opt | Cold | Filling the cache adds | Cache | Faster by | Worker | Faster by |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    ROWS.iter().try_for_each(|(pipeline, variant)| row(bench, pipeline, variant))
}

fn row(bench: &Bench, pipeline: &Pipeline, variant: &str) -> Result<()> {
    let scratch = project::scratch_dir()?;
    let file = |name: &str| scratch.path().join(name).with_extension(pipeline.format.extension());
    let version = |program: &str| -> Result<PathBuf> {
        let text = corpus::select(&[format!("{program}.{variant}")])?[0].build()?;
        match pipeline.format {
            Format::Text => Ok(text),
            Format::Bitcode => {
                Llvm::CURRENT.assemble(&text, &file(program)).map(|()| file(program))
            }
        }
    };
    let before = version("sqlite")?;
    let after = version("sqlite-edited")?;
    let input = file("in");
    let output = file("out");
    let cache = scratch.path().join("cache");
    let timed = |version: &Path, step: &mut dyn FnMut() -> Result<()>| -> Result<f64> {
        fs::copy(version, &input)?;
        let start = Instant::now();
        step().map(|()| start.elapsed().as_secs_f64())
    };
    let is_right =
        || compare::same_bytes(&file("cold"), &output).context("not a cold run's output");

    let pareir = &bench.pareir;
    let passes = ["-p", pipeline.ours];
    let cached = ["-p", pipeline.ours, "--cache", &cache.to_string_lossy()];
    let mut best = [f64::INFINITY; 4];
    for _ in 0..bench.options.runs {
        let cold = timed(&after, &mut || pareir.opt(&input, &file("cold"), &passes))?;
        let filling = timed(&before, &mut || pareir.opt(&input, &output, &cached))?;
        let through_cache = timed(&after, &mut || pareir.opt(&input, &output, &cached))?;
        is_right()?;
        fs::remove_dir_all(&cache)?;
        let mut worker = Worker::start(pareir)?;
        timed(&before, &mut || worker.opt(&input, &output, &passes))?;
        let through_worker = timed(&after, &mut || worker.opt(&input, &output, &passes))?;
        is_right()?;
        for (best, seconds) in best.iter_mut().zip([cold, filling, through_cache, through_worker]) {
            *best = best.min(seconds);
        }
    }
    let Peer::Finished(opt) = bench.measure_opt(&after, &output, pipeline)? else {
        anyhow::bail!("opt did not finish; raise --time-limit")
    };
    let [cold, filling, cache, worker] = best;
    let [cache, worker] =
        [cache, worker].map(|seconds| format!("{} | {:.1}x", time(seconds), opt.seconds / seconds));
    let title = pipeline.title();
    let added = (filling / cold - 1.0) * 100.0;
    println!(
        "| `{title}` | {} | {} | {added:.0}% | {cache} | {worker} |",
        time(opt.seconds),
        time(cold)
    );
    Ok(())
}
