//! Splits each of clang's compilations in two, and optimizes in between.

use std::path::Path;
use std::{fs, io};

use anyhow::{Context, Result, ensure};

use crate::clang::{Action, CompileJob, DriverJobs};
use crate::command::ToolCommand;
use crate::optimizer::Optimizer;

/// Carries out `call`, a command of clang, and optimizes each module that becomes machine code.
pub fn compile(call: &ToolCommand, optimizer: &impl Optimizer) -> Result<()> {
    let driver = DriverJobs::ask(call, &[])?;
    if !driver.jobs.iter().any(CompileJob::makes_machine_code) {
        return call.run();
    }
    eprint!("{}", driver.diagnostics);

    // As with clang, a failure stops only the jobs that need its output.
    let mut first_error = None;
    let mut missing_files = Vec::new();
    for job in &driver.jobs {
        if missing_files.iter().any(|file| job.has(file)) {
            missing_files.extend(job.value_of("-o"));
        } else if let Err(error) = run_job(&driver, job, optimizer) {
            missing_files.extend(job.value_of("-o"));
            first_error.get_or_insert(error);
        }
    }
    first_error.map_or(Ok(()), Err)
}

fn run_job(driver: &DriverJobs, command: &ToolCommand, optimizer: &impl Optimizer) -> Result<()> {
    if !CompileJob::makes_machine_code(command) {
        return driver.run(command);
    }
    let job = CompileJob::parse(command).context("clang's command has no output or no input")?;
    let unoptimized = driver.scratch_file("before.bc");
    let optimized = driver.scratch_file("after.bc");
    // As with clang, a failure leaves no old object behind.
    if fs::symlink_metadata(job.output()).is_ok_and(|metadata| metadata.is_file()) {
        _ = fs::remove_file(job.output());
    }

    let front_end = job.clone().with_action(Action::Bitcode).with_output(&unoptimized);
    driver.run(&front_end.with_use_lists().command())?;
    optimizer.optimize(&job.input().to_string_lossy(), &unoptimized, &optimized)?;
    generate_code(driver, &job, &optimized)
}

/// Makes the output of `job` from `module` in place of its source.
fn generate_code(driver: &DriverJobs, job: &CompileJob, module: &Path) -> Result<()> {
    let back_end = job.clone().without_reports().without_llvm_passes().with_ir_input(module);
    let result = driver.process(&back_end.command())?.stdout(io::stdout()).output()?;
    if !result.status.success() {
        // Only a direct compilation knows the source lines of the back end's errors.
        driver.run(&job.command())?;
        _ = fs::remove_file(job.output());
    }
    eprint!("{}", String::from_utf8_lossy(&result.stderr));
    let source = job.input().display();
    ensure!(result.status.success(), "clang cannot compile what pareir made of {source}");
    Ok(())
}
