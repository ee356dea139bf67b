//! The second role: runs rustc for Cargo, and has it hand over each crate that is shipped.

use std::env::{self, consts::EXE_SUFFIX};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indicatif::HumanBytes;

use super::Build;
use super::plan::{Decision, Plan};
use super::program::{PLAN_VARIABLE, RustProgram};
use super::subcommand::SETTINGS_VARIABLE;
use crate::command::{self, ToolCommand};
use crate::interruption::ScratchFolder;
use crate::rustc::{CrateJob, ModuleForm};

/// Tells a copy of `cargo-pareir` where `pareir` is.
const FOLDER_VARIABLE: &str = "PAREIR_FOLDER";

/// Carries out `words`, a command of rustc. `optimize` gets a static library, for which rustc calls
/// no linker, and has to [finish](crate::lld::LastLink::finish) it.
pub fn compile(
    build: &Build,
    words: &[OsString],
    optimize: impl FnOnce(&RustProgram) -> Result<()>,
) -> Result<()> {
    let wrapper = build.wrapper.iter().map(OsString::from);
    let rustc = ToolCommand::from_words(wrapper.chain(words.iter().cloned()));
    let rustc = rustc.context("cargo named no compiler")?;
    let Some(job) = CrateJob::parse(&rustc) else { return rustc.run() };
    if !job.is_shipped() {
        return compile_plainly(&rustc, &job);
    }

    // Programs cannot be run from the system's temporary folder everywhere.
    let scratch = ScratchFolder::new_in(job.out_dir())?;
    match Plan::decide(&job, scratch.path())? {
        Decision::Optimize(plan) => compile_by_plan(build, &job, &plan, optimize)?,
        Decision::LeaveAlone(reason) => {
            compile_plainly(&rustc, &job)?;
            eprintln!("warning: pareir leaves `{}` alone: {reason}", job.crate_name());
        }
    }
    depend_on_settings(&job.depfile())
}

/// rustc refuses the LTO that the subcommand turned on if it is to link dynamically.
fn compile_plainly(rustc: &ToolCommand, job: &CrateJob) -> Result<()> {
    if !job.prefers_dynamic() {
        return rustc.run();
    }
    let scratch = ScratchFolder::new()?;
    job.clone().without_lto().command(scratch.path())?.run()
}

fn compile_by_plan(
    build: &Build,
    job: &CrateJob,
    plan: &Plan,
    optimize: impl FnOnce(&RustProgram) -> Result<()>,
) -> Result<()> {
    remove_text_modules(plan);
    _ = fs::remove_dir_all(plan.split_dwarf_folder());
    let mut artifacts = Vec::new();
    let outcome = run_rustc(build, job, plan).and_then(|()| {
        artifacts.extend(fs::read_to_string(plan.output_note()).map(PathBuf::from));
        if job.makes("staticlib") {
            let library = plan.out_dir.join(format!("lib{}.a", plan.file_stem));
            let optimized =
                RustProgram::of_library(plan, &library).and_then(|program| optimize(&program));
            // Until then it holds bitcode, which must not pass for the result.
            optimized.inspect_err(|_| _ = fs::remove_file(&library))?;
            artifacts.push(library);
        }
        Ok(())
    });
    _ = io::stderr().write_all(&fs::read(plan.messages_file()).unwrap_or_default());
    outcome?;

    if !job.values("--emit=").any(|kinds| kinds.contains("llvm-ir")) {
        remove_text_modules(plan);
    }
    if job.codegen("split-debuginfo") == Some("packed") && !job.makes("staticlib") {
        // rustc has put these files into its `.dwp`.
        _ = fs::remove_dir_all(plan.split_dwarf_folder());
    }
    for artifact in artifacts {
        build.show("Optimized", &describe(plan, &artifact)?);
    }
    Ok(())
}

fn run_rustc(build: &Build, job: &CrateJob, plan: &Plan) -> Result<()> {
    let linker = copy_as_linker(&build.executable, plan)?;
    let plan_file = plan.scratch.join("plan.json");
    fs::write(&plan_file, serde_json::to_vec(plan)?)?;
    let job = job.clone().handing_over(plan.form, &linker);
    let job = if plan.is_incremental { job.incremental() } else { job };
    let mut process = job.command(&plan.scratch)?.process();
    process.env(PLAN_VARIABLE, plan_file);
    process.env(FOLDER_VARIABLE, build.executable.with_file_name(""));
    command::run(&mut process)
}

/// rustc tells a linker's flavour by its name, so ours takes the name of the real one.
fn copy_as_linker(executable: &Path, plan: &Plan) -> Result<PathBuf> {
    let name = Path::new(&plan.linker).file_name().unwrap_or_default().to_string_lossy();
    let folder = plan.scratch.join("linker");
    let copy = folder.join(format!("{}{EXE_SUFFIX}", name.trim_end_matches(".exe")));
    let copied = fs::create_dir(&folder).and_then(|()| fs::copy(executable, &copy));
    copied.with_context(|| format!("cannot copy {}", executable.display()))?;
    Ok(copy)
}

fn remove_text_modules(plan: &Plan) {
    if plan.form == ModuleForm::Text {
        plan.text_modules().paths().into_iter().for_each(|path| _ = fs::remove_file(path));
    }
}

fn describe(plan: &Plan, artifact: &Path) -> Result<String> {
    let metadata = fs::metadata(artifact);
    let bytes = metadata.with_context(|| format!("cannot find {}", artifact.display()))?.len();
    Ok(format!("{} ({})", plan.name_of(artifact), HumanBytes(bytes)))
}

/// Cargo builds a crate again when a variable that is listed in its depfile changes.
fn depend_on_settings(depfile: &Path) -> Result<()> {
    let settings = env::var(SETTINGS_VARIABLE).unwrap_or_default();
    File::options()
        .append(true)
        .open(depfile)
        .and_then(|mut file| writeln!(file, "# env-dep:{SETTINGS_VARIABLE}={settings}"))
        .with_context(|| format!("cannot add to {}", depfile.display()))
}
