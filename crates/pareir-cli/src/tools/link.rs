//! `pareir link`: has lld resolve symbols and merge the program, optimizes that, and links again.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::driver::{Job, Plan, pass_through, value_position};
use super::{is_bitcode_file, optimize_bitcode, version_after};

/// The first whose level of code generation can be set apart.
const OLDEST_LLD: u32 = 17;
const NEEDS_FULL_LTO: &str = "pareir link needs objects compiled with -flto, not -flto=thin";

pub(crate) fn run(call: &[OsString]) -> Result<()> {
    let plan = Plan::ask(call, &["-fuse-ld=lld"])?;
    let wanted = plan.clang_version.max(OLDEST_LLD);
    let advice =
        format!("pareir link needs lld {wanted} or later; on Debian, install lld-{wanted}");
    ensure!(!plan.diagnostics.contains("invalid linker name in argument '-fuse-ld=lld'"), advice);
    let Some(position) = plan.jobs.iter().rposition(runs_linker) else { return pass_through(call) };
    let link = &plan.jobs[position];
    let banner =
        Command::new(&link[0]).arg("--version").output().map(|it| it.stdout).unwrap_or_default();
    ensure!(version_after("LLD ", &banner) >= Some(wanted), advice);
    ensure!(!link.iter().any(|it| it == "-plugin-opt=thinlto"), NEEDS_FULL_LTO);
    eprint!("{}", plan.diagnostics);
    // Compilers may come before it, and `wasm-opt` after it.
    let run = |job: &Job| if job == link { link_optimized(&plan, job) } else { plan.run(job) };
    plan.jobs.iter().try_for_each(run)
}

fn runs_linker(job: &Job) -> bool {
    let name = Path::new(&job[0]).file_name().unwrap_or_default().to_string_lossy();
    name.split(['-', '.']).any(|part| matches!(part, "ld" | "ld64" | "lld"))
}

fn link_optimized(plan: &Plan, link: &[OsString]) -> Result<()> {
    let output = value_position(link, "-o").context("the linker's command has no output")?;
    let is_object =
        |&position: &usize| position != output && is_bitcode_file(Path::new(&link[position]));
    let merged: BTreeSet<usize> = (1..link.len()).filter(is_object).collect();
    for &object in &merged {
        ensure!(
            !pareir_bitcode::is_thin(&fs::read(&link[object])?),
            "{}: {NEEDS_FULL_LTO}",
            link[object].display()
        );
    }
    let Some(program) = merged_program(plan, link, output, "first")? else {
        plan.run(link)?;
        ensure!(merged.is_empty(), "this linker does not hand over the program");
        return Ok(());
    };
    let optimized = plan.scratch.path().join("program.bc");
    optimize_bitcode(&link[output].to_string_lossy(), &program, &optimized)?;

    // Ahead of every archive, the program keeps their members from being taken again.
    let is_library = |it: &OsString| {
        it.as_encoded_bytes().starts_with(b"-l")
            || Path::new(it).extension().is_some_and(|it| it == "a")
    };
    let first = (1..link.len())
        .find(|&it| merged.contains(&it) || (it != output && is_library(&link[it])))
        .unwrap_or(link.len());
    let rest = (first..link.len()).filter(|it| !merged.contains(it)).map(|it| link[it].clone());
    let mut last: Job = link[..first].iter().cloned().chain(rest).collect();
    refuse_whole_archives(plan, &last)?;
    last.insert(first, optimized.into());
    last.extend(["--lto-O0", "--lto-CGO2"].map(OsString::from));
    plan.run(&last)
}

/// Runs `link` for the module that it optimizes; `None` if it takes in no bitcode.
fn merged_program(
    plan: &Plan,
    link: &[OsString],
    output: usize,
    name: &str,
) -> Result<Option<PathBuf>> {
    let (mut trial, path) = (link.to_vec(), plan.scratch.path().join(name));
    trial[output] = path.clone().into();
    trial.extend(["--save-temps", "--lto-CGO0", "--lto-partitions=1"].map(OsString::from));
    // The last link reports whatever is wrong. Code of this one may not even fit its memory.
    plan.command(&trial)?.output()?;
    let took_bitcode =
        path.with_extension("resolution.txt").metadata().is_ok_and(|it| it.len() > 0);
    Ok(Some(path.with_extension("0.5.precodegen.bc")).filter(|it| took_bitcode && it.exists()))
}

/// Their members would be in the program twice.
fn refuse_whole_archives(plan: &Plan, others: &[OsString]) -> Result<()> {
    let mut is_whole = false;
    let wholes = others[1..].iter().filter(|word| {
        let word = word.to_string_lossy();
        is_whole = if word.ends_with("-whole-archive") {
            !word.ends_with("no-whole-archive")
        } else {
            is_whole
        };
        is_whole || word.starts_with("-L")
    });
    let trial: Job =
        [others[0].clone(), "-o".into(), "".into()].into_iter().chain(wholes.cloned()).collect();
    let has_wholes = trial.iter().any(|it| it.to_string_lossy().ends_with("-whole-archive"));
    ensure!(
        !has_wholes
            || merged_program(
                plan,
                &[&trial[..], &["--unresolved-symbols=ignore-all".into()]].concat(),
                2,
                "wholes"
            )?
            .is_none(),
        "pareir link cannot take bitcode from --whole-archive; list the objects instead"
    );
    Ok(())
}
