//! Times a warm `Session` for `cargo xtask bench-large-module`, and prints the figures as JSON.
//!
//! It is a package of its own because it needs the library in a release build.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use pareir::{Pipeline, Session};
use serde_json::{Value, json};

/// The allocator of the `pareir` binary, whose cold runs these figures are compared with.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Options {
    input: PathBuf,
    pipeline: String,
    /// Report the best of this many runs
    runs: u32,
    /// Gets the input with the last edit made, for a cold run to start from
    edited_input: PathBuf,
    /// Gets the session's output after the last edit
    output: PathBuf,
}

fn main() -> Result<()> {
    let options = Options::parse();
    let pipeline: Pipeline = options.pipeline.parse()?;
    let module = fs::read_to_string(&options.input)?;
    let function = Function::to_edit(&module).context("no function has a getelementptr")?;
    // The cold run's name for it, in case the output mentions it.
    let name = options.edited_input.to_string_lossy();

    let mut session = Session::new();
    session.load(&name, module.as_bytes())?;
    session.optimize(&pipeline)?;

    let no_edit = best_of(options.runs, &mut session, |session, _| {
        session.load(&name, module.as_bytes())?;
        Ok(session.optimize(&pipeline)?)
    })?;

    let versions: Vec<_> = (0..options.runs).map(|run| function.edited(&module, run)).collect();
    let one_edit = best_of(options.runs, &mut session, |session, run| {
        session.replace_function(&versions[run as usize])?;
        session.optimize(&pipeline)?;
        let body = session.function_text(function.name)?;
        ensure!(body.contains(&marker(run)), "the optimized body lacks the edit");
        Ok(())
    })?;

    let last_version = versions.last().context("there must be at least one run")?;
    let Range { start, end } = function.range;
    fs::write(&options.edited_input, [&module[..start], last_version, &module[end..]].concat())?;
    let mut output = BufWriter::new(File::create(&options.output)?);
    session.write_text(&mut output)?;
    output.flush()?;

    println!("{}", json!({ "no_edit": no_edit, "one_edit": one_edit }));
    Ok(())
}

/// The least time that `step` took, and the most functions that it recomputed.
fn best_of(
    runs: u32,
    session: &mut Session,
    step: impl Fn(&mut Session, u32) -> Result<()>,
) -> Result<Value> {
    let (mut seconds, mut recomputed) = (f64::INFINITY, 0);
    session.take_stats();
    for run in 0..runs {
        let start = Instant::now();
        step(session, run)?;
        seconds = seconds.min(start.elapsed().as_secs_f64());
        recomputed = recomputed.max(session.take_stats().functions_recomputed());
    }
    Ok(json!({ "seconds": seconds, "functions_recomputed": recomputed }))
}

struct Function<'a> {
    name: &'a str,
    /// From `define` to the closing brace.
    range: Range<usize>,
}

impl<'a> Function<'a> {
    /// One of median size among those that compute addresses: neither a trivial edit nor the worst.
    fn to_edit(module: &'a str) -> Option<Function<'a>> {
        let definition = |(newline, _): (usize, _)| {
            let start = newline + 1;
            let text = &module[start..];
            let text = &text[..text.find("\n}")? + 2];
            let name = text.split_once('@')?.1.split_once('(')?.0;
            let is_suitable = text.contains(" = getelementptr ") && !name.starts_with('"');
            is_suitable.then_some(Function { name, range: start..start + text.len() })
        };
        let mut candidates: Vec<_> =
            module.match_indices("\ndefine ").filter_map(definition).collect();
        candidates.sort_by_key(|function| function.range.len());
        let median = candidates.len() / 2;
        candidates.into_iter().nth(median)
    }

    /// The function with a new first statement, different for each `run`, that no pass may remove.
    fn edited(&self, module: &str, run: u32) -> String {
        let statement =
            format!("\n  %bench.edit = alloca i32, align 4\n  {}, align 4\n  ", marker(run));
        module[self.range.clone()].replacen("\n  ", &statement, 1)
    }
}

fn marker(run: u32) -> String {
    format!("store volatile i32 {run}, ptr %bench.edit")
}
