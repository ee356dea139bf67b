//! Huge functions and long chains of metadata overflow no stack, and take no quadratic time.

mod shapes;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use xshell::Shell;

use self::shapes::{SHAPES, Shape};
use super::capped;
use crate::difftest::Job;
use crate::pareir::Pareir;
use crate::{process, project};

const QUICK: &[&str] = &["chain", "nested-loops", "switch", "tuples"];

const SECONDS: u32 = 60;

/// A run that is shorter than this is not worth comparing with a smaller one.
const SHORT_SECONDS: f64 = 2.0;

/// The most that time may grow for ten times the input. Linear work that outgrows the processor's
/// caches stays well below it.
const MOST_GROWTH: f64 = 35.0;

pub(super) fn jobs(quick: bool) -> impl Iterator<Item = Job> {
    let shapes = SHAPES.iter().filter(move |shape| !quick || QUICK.contains(&shape.name));
    shapes.map(move |shape| Job::new(shape.name.into(), move |pareir| check(pareir, shape, quick)))
}

fn check(pareir: &Pareir, shape: &Shape, quick: bool) -> Result<String> {
    let scratch = project::scratch_dir()?;
    let passes = passes(pareir)?;
    let huge = write(pareir, shape, shape.size, scratch.path())?;
    let tenth = write(pareir, shape, shape.size / 10, scratch.path())?;
    let all = passes.join(",");
    // Making the bitcode has read text and written bitcode.
    let mut runs = vec![(&*all, "bc", "ll")];
    if !quick {
        runs.extend([
            (&*all, "ll", "bc"),
            ("default<Oz>", "ll", "ll"),
            ("default<Oz>", "bc", "bc"),
        ]);
        // Each pass also runs alone, since one pass can undo the shape that would stall the next.
        runs.extend(passes.iter().map(|pass| (pass.as_str(), "bc", "bc")));
    }
    let mut most_seconds = 0.0;
    let mut slowest = String::new();
    for (pipeline, from, to) in runs {
        let what = format!("{} on .{from}", if pipeline == all { "all passes" } else { pipeline });
        let time = |input: &Path| {
            let output = input.with_file_name(format!("out.{to}"));
            run(pareir, &input.with_extension(from), &output, &["-p", pipeline])
                .context(what.clone())
        };
        let seconds = time(&huge)?;
        if seconds > SHORT_SECONDS {
            let growth = seconds / time(&tenth)?;
            ensure!(
                growth <= MOST_GROWTH,
                "{what}: {seconds:.1} s of CPU, {growth:.0} times that for a tenth of the input"
            );
        }
        if seconds > most_seconds {
            most_seconds = seconds;
            slowest = what;
        }
    }
    Ok(format!("at most {most_seconds:.1} s of CPU, for {slowest}"))
}

/// The names of all passes, from pareir's own list, so that a new pass is not left out.
fn passes(pareir: &Pareir) -> Result<Vec<String>> {
    let list = process::run(pareir.command(&Shell::new()?).arg("passes"))?;
    // Options are indented further.
    let names = list.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let names = Vec::from_iter(names.filter(|name| !name.is_empty()).map(str::to_owned));
    ensure!(!names.is_empty(), "`pareir passes` lists none");
    Ok(names)
}

/// Writes the text, and its bitcode beside it.
fn write(pareir: &Pareir, shape: &Shape, size: u32, dir: &Path) -> Result<PathBuf> {
    let path = dir.join(format!("{size}.ll"));
    let mut file = BufWriter::new(File::create(&path)?);
    (shape.write)(&mut file, size)?;
    file.flush()?;
    run(pareir, &path, &path.with_extension("bc"), &[])?;
    Ok(path)
}

fn run(pareir: &Pareir, input: &Path, output: &Path, arguments: &[&str]) -> Result<f64> {
    let (output, seconds) = capped(pareir, SECONDS, input, output, arguments)?;
    let failure = process::describe_failure(&output);
    ensure!(output.status.success(), "after {seconds:.1} s of CPU: {failure}");
    Ok(seconds)
}
