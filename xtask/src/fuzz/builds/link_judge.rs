//! Compiles programs with `-flto`, links them with and without `pareir link`, and compares what
//! they print.
//!
//! The draws of a trial share one plain link. Each has a link through pareir to itself, so that the
//! statistics of that link are about one draw.

use std::fs;

use anyhow::{Context, Result, ensure};

use super::Draw;
use super::judge::{Problem, Trial};
use crate::fuzz::pipelines;

/// A link that searches compiles its program many times.
const TIME_LIMIT_SECONDS: u32 = 300;

/// What clang's driver makes of `-flto`.
const EMIT_LTO_OBJECT: [&str; 3] = ["-emit-llvm-bc", "-flto=full", "-flto-unit"];

/// Returns, for each draw, the passes that fired.
pub(super) fn judge(trial: &mut Trial<'_>) -> Result<Vec<Vec<String>>, Problem> {
    trial.script.time_limit_seconds = TIME_LIMIT_SECONDS;
    let expected = plain_output(trial).map_err(Problem::Baseline)?;
    let draws = trial.draws;
    let checks = draws.iter().zip(expected.lines()).map(|(draw, line)| check(trial, draw, line));
    checks.collect::<Result<_>>().map_err(Problem::Fault)
}

fn object(draw: &Draw) -> String {
    format!("draw-{}.o", draw.seed)
}

/// One line for each draw.
fn plain_output(trial: &mut Trial<'_>) -> Result<String> {
    for draw in trial.draws {
        compile(trial, draw).context("the source does not compile")?;
    }
    let objects: Vec<_> = trial.draws.iter().map(object).collect();
    let mut arguments = vec!["-o", "plain"];
    arguments.extend(objects.iter().map(String::as_str));
    let link = &trial.commands.link_bitcode;
    trial.script.run(link, &arguments).context("the program does not link")?;

    let output = run(trial, "plain")?;
    let is_complete = output.lines().count() == trial.draws.len();
    ensure!(is_complete, "the program prints {output:?}, not one line for each draw");
    Ok(output)
}

fn compile(trial: &mut Trial<'_>, draw: &Draw) -> Result<()> {
    let language = trial.configuration.language();
    let source = format!("draw-{}.{language}", draw.seed);
    let object = object(draw);
    fs::write(trial.script.directory().join(&source), &draw.source)?;
    let arguments = [&EMIT_LTO_OBJECT[..], &["-x", language, &source, "-o", &object]].concat();
    trial.script.run(&trial.commands.compile, &arguments).map(drop)
}

/// Links one draw through pareir, expects it to print `expected`, and returns the passes that fired.
fn check(trial: &mut Trial<'_>, draw: &Draw, expected: &str) -> Result<Vec<String>> {
    let program = format!("optimized-{}", draw.seed);
    let stats = format!("{program}.json");
    let object = object(draw);
    let mut arguments = vec!["link", "-j1", "--no-cache", "--stats", &stats];
    arguments.extend(&draw.pareir_options);
    arguments.extend(trial.commands.link_bitcode.iter().map(String::as_str));
    arguments.extend([&object, "-o", &program]);
    let pareir = [trial.pareir.binary.display().to_string()];
    trial.script.run(&pareir, &arguments).context("`pareir link` fails")?;

    let actual = run(trial, &program)?;
    trial.script.add_check(format!("grep -qxFf {program}.txt plain.txt"));
    ensure!(actual.trim_end() == expected, "the output differs: {actual:?}, not {expected:?}");
    pipelines::passes_that_counted(&trial.script.directory().join(stats))
}

fn run(trial: &mut Trial<'_>, program: &str) -> Result<String> {
    let output = trial.script.run(&trial.commands.launch, &[&format!("./{program}")]);
    trial.script.redirect(&format!("{program}.txt"));
    output.context("the program fails")
}
