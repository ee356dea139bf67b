//! Each recipe of the manual, as it stands there, builds a program that works. A second build does
//! nothing, and one after an edit has the edit.

mod recipes;

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use xshell::{Shell, cmd};

use self::recipes::{EDITED, Plain, RECIPES, Recipe, Size, ZLIB};
use super::{Job, Options};
use crate::corpus::{self, Source};
use crate::machine::Machine;
use crate::toolbox::{self, Tool};
use crate::{compare, compiled_files, process, project};

/// The fewest partitions that the first build may compile, and the most that the second may.
const MIN_PARTITIONS: usize = 32;
const MAX_PARTITIONS_REDONE: usize = 3;

/// Takes the place of `pareir` in a plain build. It drops pareir's own arguments, and links with
/// lld wherever `pareir link` would.
const STAND_IN: &str = r#"#!/bin/bash
[[ $1 == link ]] && linker=(-fuse-ld=lld -Wno-unused-command-line-argument)
shift
while [[ $1 == --* ]]; do shift; done
exec "$@" "${linker[@]}"
"#;

/// What a program printed, and its size.
struct Observation {
    printed: String,
    size: u64,
}

pub(super) fn jobs(_: &Options) -> Result<Vec<Job>> {
    let job = |recipe: &'static Recipe| {
        Job::new(recipe.name.to_owned(), move |pareir| {
            let scratch = project::scratch_dir()?;
            let sh = prepare(recipe, scratch.path())?;
            toolbox::install_pareir(&sh, pareir, Path::new("tools"))?;
            let outcome = check(&sh, recipe);
            if recipe.tools.contains(&Tool::Bazel) {
                // This also ends its server and its workers.
                run_script(&sh, "bazel clean --expunge")?;
            }
            outcome
        })
    };
    Ok(RECIPES.iter().map(job).collect())
}

/// The library goes in `zlib`, with its driver beside it.
pub(super) fn copy_zlib(dir: &Path) -> Result<()> {
    let Source::Clang(zlib) = &corpus::select(&["zlib"])?[0].program.source else {
        unreachable!("zlib is in C")
    };
    for file in ["zlib/driver.c", "support/driver.h"] {
        Shell::new()?.copy_file(project::workloads_dir().join(file), dir)?;
    }
    project::copy_files(&zlib.fetch()?, &dir.join("zlib"))
}

/// A shell in a copy of the project. The copy's folder `tools` is first on its `PATH`.
fn prepare(recipe: &Recipe, scratch: &Path) -> Result<Shell> {
    let sh = Shell::new()?;
    let dir = scratch.join("project");
    project::copy_files(&project::build_tools_dir().join(recipe.project.dir), &dir)?;
    if recipe.project == ZLIB {
        copy_zlib(&dir)?;
        sh.copy_file(project::root().join("bazel/pareir.bzl"), &dir)?;
    }
    toolbox::provide_llvm(&sh, &dir.join("tools"))?;
    for tool in recipe.tools {
        tool.provide(&sh)?;
    }
    recipe.machine.check_installed()?;
    sh.set_var("PAREIR_CACHE", scratch.join("cache"));
    sh.set_var("CCACHE_DIR", scratch.join("ccache"));
    sh.change_dir(dir);
    Ok(sh)
}

fn check(sh: &Shell, recipe: &Recipe) -> Result<String> {
    let commands = documented_commands(recipe)?;
    let plain = build_plain(sh, recipe, &commands).context("even without pareir")?;

    let first_log = run_script(sh, &commands)?;
    let ours = observe(sh, recipe, recipe.program)?;
    compare::same_lines(plain.printed.lines(), ours.printed.lines())?;
    let note = format!("{} bytes, and {} without pareir", ours.size, plain.size);
    match recipe.size {
        Size::Smaller => ensure!(ours.size < plain.size, note),
        Size::Different => ensure!(ours.size != plain.size, note),
        Size::Any => {}
    }

    let build_command = commands.lines().last().context("the recipe is empty")?;
    let program = sh.current_dir().join(recipe.program).canonicalize()?;
    let output_dir = program.parent().context("the program is in no folder")?;
    compiled_files::stay_untouched(output_dir, || run_script(sh, build_command).map(drop))?;

    let [file, old, new] = recipe.project.edit;
    project::replace_once(&sh.current_dir().join(file), old, new)?;
    let log = run_script(sh, build_command)?;
    ensure!(log.contains(recipe.evidence), "the rebuild shows no `{}`:\n{log}", recipe.evidence);
    let printed = observe(sh, recipe, recipe.program)?.printed;
    ensure!(printed.contains(EDITED), "the program lacks the edit");
    compare::same_lines(plain.printed.lines(), printed.replacen(EDITED, "", 1).lines())?;
    run_script(sh, recipe.last_check)?;

    let Some(message) = recipe.partition_message else { return Ok(note) };
    let compiled = first_log.matches(message).count();
    let redone = log.matches(message).count();
    let note = format!("{note}; {redone} of {compiled} partitions compiled again");
    ensure!(compiled >= MIN_PARTITIONS && (1..=MAX_PARTITIONS_REDONE).contains(&redone), note);
    Ok(note)
}

fn build_plain(sh: &Shell, recipe: &Recipe, documented_commands: &str) -> Result<Observation> {
    if let Plain::Commands(commands) = recipe.plain {
        run_script(sh, commands)?;
        return observe(sh, recipe, "plain");
    }
    let scratch = project::scratch_dir()?;
    let sh = prepare(recipe, scratch.path())?;
    let stand_in = sh.current_dir().join("tools/pareir");
    fs::write(&stand_in, STAND_IN)?;
    fs::set_permissions(stand_in, Permissions::from_mode(0o755))?;
    run_script(&sh, documented_commands)?;
    observe(&sh, recipe, recipe.program)
}

fn observe(sh: &Shell, recipe: &Recipe, program: &str) -> Result<Observation> {
    let runner = recipe.machine.runner();
    let arguments = recipe.project.arguments;
    // qemu gives what firmware prints on standard error. On the host, that can hold thread ids.
    let redirection = if recipe.machine == Machine::Host { "" } else { "2>&1" };
    let script = format!("SCRATCH=$PWD timeout 60 {runner} ./{program} {arguments} {redirection}");
    let printed = process::run(cmd!(sh, "bash -c {script}"))?;
    let size = recipe.machine.size_of(&sh.current_dir().join(program))?;
    Ok(Observation { printed, size })
}

/// One command to a line.
fn documented_commands(recipe: &Recipe) -> Result<String> {
    let manual = fs::read_to_string(project::root().join("docs").join(recipe.page))?;
    let heading = format!("{}\n", recipe.heading);
    let section = manual.split("\n## ").find_map(|section| section.strip_prefix(&heading));
    let block = section
        .and_then(|section| section.split("```sh\n").nth(recipe.block + 1)?.split("```").next());
    Ok(block.context("the manual lacks this recipe")?.replace("\\\n", ""))
}

/// Returns all that it printed.
fn run_script(sh: &Shell, script: &str) -> Result<String> {
    let output = process::capture(cmd!(sh, "bash -ec").arg(format!("exec 2>&1\n{script}")))?;
    let log = String::from_utf8_lossy(&output.stdout).into_owned();
    ensure!(output.status.success(), "`{}` failed:\n{log}", script.trim());
    Ok(log)
}
