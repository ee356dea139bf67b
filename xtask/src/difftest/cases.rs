//! The programs of test-data/cases, each built around one way in which a pass goes wrong.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use xshell::{Shell, cmd};

use super::{Job, Options};
use crate::llvm::Llvm;
use crate::pareir::Pareir;
use crate::{process, project};

/// The pipelines that each folder's programs must survive.
const FOLDERS: &[(&str, &[&str])] = &[
    ("common-gep", &["common-gep", "common-gep<no-separate-constants>"]),
    ("extract", &[EXTRACT, "default<Oz>"]),
    ("merge", &["merge-functions", "merge-functions<no-cost>", "default<Oz>"]),
    ("outline", &["outline", "outline<no-cost>", "default<Oz>"]),
    ("sroa", &["sroa"]),
    ("loop-idiom", &["loop-idiom"]),
    (
        "structured",
        &[
            "lower-structured",
            "logical-sroa,lower-structured",
            "logical-sroa,mem2reg,lower-structured",
        ],
    ),
];

/// In place of a pipeline: `pareir extract`, on the regions that the file names.
const EXTRACT: &str = "extract";

const TIME_LIMIT_SECONDS: u32 = 60;

pub(super) fn jobs(_: &Options) -> Result<Vec<Job>> {
    let mut jobs = Vec::new();
    for case in project::files_under(&project::cases_dir())? {
        if case.extension().is_none_or(|extension| extension != "ll") {
            continue;
        }
        let name = case.strip_prefix(project::cases_dir())?;
        let (_, pipelines) = (FOLDERS.iter().find(|(folder, _)| name.starts_with(folder)))
            .with_context(|| format!("{} needs a row for {}", file!(), name.display()))?;
        for pipeline in *pipelines {
            let name = format!("{} {pipeline}", name.display());
            let case = case.clone();
            jobs.push(Job::new(name, move |pareir| check(pareir, &case, pipeline)));
        }
    }
    Ok(jobs)
}

fn check(pareir: &Pareir, case: &Path, pipeline: &str) -> Result<String> {
    let sh = Shell::new()?;
    let scratch = project::scratch_dir()?;
    let [output, optimized] = ["output.ll", "O2.bc"].map(|name| scratch.path().join(name));
    if pipeline != EXTRACT {
        pareir.opt(case, &output, &["-p", pipeline])?;
    } else if let Some(refusal) = extract(&sh, pareir, case, &output)? {
        return Ok(refusal);
    }
    Llvm::CURRENT.verify(&output)?;
    returns_zero(&sh, &output)?;

    let opt = Llvm::CURRENT.tool("opt")?;
    // The second draws conclusions from a function's callers.
    for further in ["-O2", "-passes=lto<O2>"] {
        process::run(cmd!(sh, "{opt} {further} {output} -o {optimized}"))?;
        returns_zero(&sh, &optimized)
            .with_context(|| format!("after a further `opt {further}`"))?;
    }

    if !fs::read_to_string(case)?.contains("CHECK") {
        return Ok("valid, returns 0".to_owned());
    }
    let file_check = Llvm::CURRENT.tool("FileCheck")?;
    process::run(cmd!(sh, "{file_check} {case} --input-file {output}"))?;
    Ok("valid, returns 0, matches its CHECK lines".to_owned())
}

/// Gives the message if pareir refuses. The goldens say which regions it must refuse.
fn extract(sh: &Shell, pareir: &Pareir, case: &Path, output: &Path) -> Result<Option<String>> {
    let text = fs::read_to_string(case)?;
    let regions = text.lines().filter_map(|line| line.strip_prefix("; extract: "));
    let command = pareir.command(sh).arg(EXTRACT).arg(case).arg("-o").arg(output);
    let run = process::capture(command.args(regions.flat_map(|region| ["--region", region])))?;
    let message = String::from_utf8_lossy(&run.stderr).trim().to_owned();
    match run.status.code() {
        Some(0) => Ok(None),
        Some(1) if message.contains("cannot extract") && !output.exists() => Ok(Some(message)),
        _ => bail!(process::describe_failure(&run)),
    }
}

fn returns_zero(sh: &Shell, program: &Path) -> Result<()> {
    let lli = Llvm::CURRENT.tool("lli")?;
    process::run(process::with_time_limit(sh, TIME_LIMIT_SECONDS, lli).arg(program))?;
    Ok(())
}
