//! Has lld resolve symbols and merge the program, optimizes that module, and links again.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use crate::bitcode::is_bitcode_file;
use crate::clang::DriverJobs;
use crate::command::ToolCommand;
use crate::lld::{self, LinkJob};
use crate::optimizer::Optimizer;

const NEEDS_FULL_LTO: &str = "pareir link needs objects compiled with -flto, not -flto=thin";
const LLD_IS_MISSING: &str = "invalid linker name in argument '-fuse-ld=lld'";

/// Carries out `call`, a command of clang, and optimizes the whole program that it links.
pub fn link(call: &ToolCommand, optimizer: &impl Optimizer) -> Result<()> {
    let driver = DriverJobs::ask(call, &["-fuse-ld=lld"])?;
    let wanted = driver.clang_version.max(lld::OLDEST_VERSION);
    let advice =
        format!("pareir link needs lld {wanted} or later; on Debian, install lld-{wanted}");
    ensure!(!driver.diagnostics.contains(LLD_IS_MISSING), advice);
    let Some(link) = driver.jobs.iter().rfind(|job| lld::runs_linker(job)) else {
        return call.run();
    };
    ensure!(lld::version(link) >= Some(wanted), advice);
    ensure!(!lld::asks_for_thin_lto(link), NEEDS_FULL_LTO);
    eprint!("{}", driver.diagnostics);

    // Compilers may come before the linker, and `wasm-opt` after it.
    for job in &driver.jobs {
        if job == link {
            link_optimized(&driver, job, optimizer)?;
        } else {
            driver.run(job)?;
        }
    }
    Ok(())
}

fn link_optimized(
    driver: &DriverJobs,
    command: &ToolCommand,
    optimizer: &impl Optimizer,
) -> Result<()> {
    let job = LinkJob::parse(command, is_bitcode_file);
    let job = job.context("the linker's command has no output")?;
    refuse_thin_objects(&job)?;
    let Some(merged) = merge(driver, job.clone(), "first")? else {
        driver.run(command)?;
        let has_bitcode = job.bitcode_objects().next().is_some();
        ensure!(!has_bitcode, "this linker does not hand over the program");
        return Ok(());
    };
    let optimized = driver.scratch_file("program.bc");
    optimizer.optimize(&job.output().to_string_lossy(), &merged, &optimized)?;
    refuse_whole_archives(driver, &job)?;
    driver.run(&job.with_merged_module(&optimized).without_llvm_passes().command())
}

/// Runs `job` for its merged module, with the scratch file `name` as its output. `None` if the
/// link takes in no bitcode.
fn merge(driver: &DriverJobs, job: LinkJob, name: &str) -> Result<Option<PathBuf>> {
    let trial = job.with_output(&driver.scratch_file(name)).saving_merged_module();
    // The trial may fail, as when its unoptimized code overflows a memory region. The last link
    // reports whatever is really wrong.
    driver.process(&trial.command())?.output()?;
    Ok(trial.merged_module())
}

fn refuse_thin_objects(job: &LinkJob) -> Result<()> {
    for object in job.bitcode_objects() {
        let is_thin = pareir_bitcode::is_thin(&fs::read(object)?);
        ensure!(!is_thin, "{}: {NEEDS_FULL_LTO}", object.display());
    }
    Ok(())
}

/// A bitcode member of a whole archive would be linked twice: merged, and again from the archive.
fn refuse_whole_archives(driver: &DriverJobs, job: &LinkJob) -> Result<()> {
    if let Some(archives) = job.whole_archives_alone() {
        ensure!(
            merge(driver, archives, "wholes")?.is_none(),
            "pareir link cannot take bitcode from --whole-archive; list the objects instead"
        );
    }
    Ok(())
}
