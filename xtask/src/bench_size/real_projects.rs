//! The real projects by the same measure as the corpus, and the firmware also beside GCC's.

use std::path::PathBuf;

use anyhow::{Context, Result};
use xshell::{Shell, cmd};

use super::figures::{Format, Sizes};
use super::report::{self, Figures, GccRow, Row};
use super::rust_program::rust_flags;
use super::{Bench, NO_UNWIND_TABLES, SMALLEST_ELF, SMALLEST_WASM, is_selected};
use crate::llvm::Llvm;
use crate::machine::Machine;
use crate::pareir::{self, Pareir};
use crate::projects::build::{Build, Settings};
use crate::projects::catalog::{PROJECTS, Project};
use crate::{cache, process, project};

// The names are equally long, because paths end up in programs and count towards their size.
const STOCK: &str = "size-stock";
const THROUGH_PAREIR: &str = "size-tuned";
const BY_GCC: &str = "size-gnucc";

const GCC_FLAGS: &str = "-mthumb -Os -flto -ffunction-sections -fdata-sections";

pub(super) fn run(bench: &Bench<'_>, names: &[String]) -> Result<()> {
    let mut rows = Vec::new();
    let mut gcc_rows = Vec::new();
    // One at a time, so that each build has all cores.
    for project in PROJECTS.iter().filter(|project| is_selected(names, &project.name.to_owned())) {
        let artifacts = measure(bench, project).context(project.name)?;
        if let Some(cpu) = project.machine.arm_cpu() {
            let gcc =
                gcc_sizes(project, cpu).with_context(|| format!("{} by GCC", project.name))?;
            gcc_rows.push(GccRow { name: project.name, gcc, ours: artifacts[0].ours.sizes });
        }
        rows.extend(artifacts);
    }
    report::print_projects(&rows, &gcc_rows);
    Ok(())
}

/// A row for each artifact, so that one that grows cannot hide in a sum.
fn measure(bench: &Bench<'_>, project: &'static Project) -> Result<Vec<Row>> {
    let stock = stock_sizes(project).context("without pareir")?;
    let ours = build(project, Some(&bench.pareir), &bench.link_options)?;
    let row = |((artifact, stock), ours): ((&&str, Sizes), Sizes)| {
        let file_name = artifact.rsplit_once('/').map_or(*artifact, |(_, name)| name);
        let name = format!("{}: `{file_name}`", project.name);
        Row { name, stock: Figures::from(stock), ours: Figures::from(ours) }
    };
    Ok(project.artifacts.iter().zip(stock).zip(ours).map(row).collect())
}

fn stock_sizes(project: &'static Project) -> Result<Vec<Sizes>> {
    let sh = Shell::new()?;
    let recipe = format!(
        "{}\n{:?}\n{}\n{}",
        recipe(project)?,
        (Settings::for_size(STOCK, None).clang_flags, NO_UNWIND_TABLES, linker_flags(project)),
        Llvm::CURRENT.release_of("clang")?,
        process::run(cmd!(sh, "rustc --version"))?
    );
    cache::value(&record(project, STOCK), &recipe, || build(project, None, &[]))
}

/// Builds the project from nothing, and measures each artifact.
fn build(
    project: &'static Project,
    pareir: Option<&Pareir>,
    link_options: &[String],
) -> Result<Vec<Sizes>> {
    let name = if pareir.is_some() { THROUGH_PAREIR } else { STOCK };
    let usual = Settings::for_size(name, pareir);
    let rust_flags = rust_flags();
    let options = pareir::options_variable(link_options);
    let own_variables = [("RUSTFLAGS", &*rust_flags), ("PAREIR_OPTIONS", &*options)];
    let settings = Settings {
        c_flags: &NO_UNWIND_TABLES.join(" "),
        linker_flags: linker_flags(project),
        variables: &[usual.variables, &own_variables].concat(),
        ..usual
    };
    let build = Build::prepare(project, settings)?;
    build.cold()?;
    build.artifacts().iter().map(|artifact| format_of(project).measure(artifact)).collect()
}

/// The firmware's own Makefile names the libraries, so GCC links the same ones as clang.
fn gcc_sizes(project: &'static Project, cpu: &str) -> Result<Sizes> {
    let sh = Shell::new()?;
    let gcc = process::tool("arm-none-eabi-gcc", "gcc-arm-none-eabi")?;
    let flags = format!("-mcpu={cpu} {GCC_FLAGS}");
    let recipe = format!("{}\n{flags}\n{}\n", recipe(project)?, cache::version_of(&gcc)?);
    cache::value(&record(project, BY_GCC), &recipe, || {
        let build = Build::prepare(project, Settings::for_size(BY_GCC, None))?;
        sh.change_dir(build.source_dir());
        process::run(cmd!(sh, "make CC={gcc} CFLAGS={flags} LDFLAGS="))?;

        // A build that has lost code would be small for the wrong reason.
        let firmware = &build.artifacts()[0];
        let runner = project.machine.runner();
        let self_test = sh.cmd("timeout").arg("60").args(runner.split(' ')).arg(firmware);
        process::run(self_test).context("the firmware fails its own tests")?;
        Format::Elf.measure(firmware)
    })
}

fn recipe(project: &Project) -> Result<String> {
    Ok(format!(
        "{project:?}\n{}\n{}",
        project.version_of_own_files()?,
        format_of(project).recipe()?
    ))
}

fn record(project: &Project, build_name: &str) -> PathBuf {
    project::reference_dir().join(format!("projects/{}.{build_name}.json", project.name))
}

fn format_of(project: &Project) -> Format {
    if project.machine == Machine::Wasi { Format::Wasm } else { Format::Elf }
}

fn linker_flags(project: &Project) -> &'static str {
    match format_of(project) {
        Format::Elf => SMALLEST_ELF,
        Format::Wasm => SMALLEST_WASM,
    }
}
