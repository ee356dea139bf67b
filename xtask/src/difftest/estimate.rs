//! `pareir size` is within a quarter of what `-Oz` really saves on a module, or says that it is not.

use anyhow::{Context, Result, ensure};
use xshell::Shell;

use super::measure::real_bytes;
use super::{Job, Options};
use crate::corpus::{self, Module, Variant};
use crate::llvm::Llvm;
use crate::pareir::Pareir;
use crate::{process, project};

const QUICK: &[&str] = &["zlib.Oz", "lua.Oz", "zlib-cortex-m"];

const DOUBT: &str = "cannot be trusted";

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let mut modules = if options.quick { corpus::select(QUICK)? } else { corpus::modules() };
    modules.retain(|module| {
        module.variant == Variant::Oz && module.llvm == Llvm::CURRENT && !module.program.is_edited()
    });
    let job = |module: Module| Job::new(module.name(), move |pareir| check(pareir, &module));
    Ok(modules.into_iter().map(job).collect())
}

fn check(pareir: &Pareir, module: &Module) -> Result<String> {
    let input = module.build()?;
    let report = process::run(pareir.command(&Shell::new()?).arg("size").arg(&input))?;
    let mut numbers =
        report.split_whitespace().filter_map(|word| word.replace(',', "").parse::<i64>().ok());
    let (before, after) = numbers.next().zip(numbers.next()).context("the report has no sizes")?;
    let estimate = before - after;
    if report.contains(DOUBT) {
        return Ok(format!("estimates {estimate} bytes, and says that this {DOUBT}"));
    }

    let scratch = project::scratch_dir()?;
    let output = scratch.path().join("small.bc");
    pareir.opt(&input, &output, &["-Oz"])?;
    let real =
        real_bytes(module, &input)?.cast_signed() - real_bytes(module, &output)?.cast_signed();
    let error = 100.0 * (estimate - real) as f64 / real as f64;
    let outcome = format!("estimates {estimate} bytes, and {real} are saved: {error:+.0}%");
    ensure!(error.abs() <= 25.0, outcome);
    Ok(outcome)
}
