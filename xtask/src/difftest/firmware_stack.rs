//! The stack bound of the firmware project is no less than what it uses under qemu.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::Shell;

use super::{Job, Options};
use crate::pareir::Pareir;
use crate::projects::build::{Build, Settings};
use crate::projects::catalog::{PROJECTS, Project};
use crate::{process, project};

pub(super) fn jobs(options: &Options) -> Result<Vec<Job>> {
    let projects =
        PROJECTS.iter().filter(|project| !options.quick && project.machine.arm_cpu().is_some());
    Ok(projects
        .map(|project| Job::new(project.name.to_owned(), move |pareir| check(pareir, project)))
        .collect())
}

fn check(pareir: &Pareir, project: &'static Project) -> Result<String> {
    let probe = project::root().join("test-data/scripts/high-water-mark.c");
    let usual = Settings::for_size("stack", Some(pareir));
    let linker_flags = &format!("{} -Wl,--wrap=main", probe.display());
    let variables = &[usual.variables, &[("PAREIR_OPTIONS", "--report reports/")]].concat();
    let build = Build::prepare(project, Settings { linker_flags, variables, ..usual })?;
    build.cold()?;

    let sh = Shell::new()?;
    let runner = project.machine.runner();
    let run = process::capture(
        sh.cmd("timeout").arg("60").args(runner.split(' ')).arg(&build.artifacts()[0]),
    )?;
    ensure!(run.status.success(), process::describe_failure(&run));
    let printed = String::from_utf8_lossy(&run.stderr);
    let mark = printed.lines().find_map(|line| line.strip_prefix("stack: 0x"));
    let used = u64::from_str_radix(mark.context("the firmware printed no high-water mark")?, 16)?;

    let report: Value = serde_json::from_slice(&fs::read(
        build.source_dir().join("reports/firmware.elf.report.json"),
    )?)?;
    ensure!(report["bytes"]["after"] == build.size()?, "the report's size is not llvm-size's");
    let [before, bound] = ["before", "after"].map(|side| &report["stack"][side]["bytes"]);
    let gaps = report["stack"]["after"]["gaps"].as_array().map_or(0, Vec::len);
    let outcome = format!("bound {bound}, from {before}, with {gaps} gaps; {used} bytes are used");
    ensure!(bound.as_u64() >= Some(used), outcome);
    Ok(outcome)
}
