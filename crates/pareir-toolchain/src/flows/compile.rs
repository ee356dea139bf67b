//! Splits each of clang's compilations in two, and optimizes in between.
//!
//! The jobs run with their messages held back. Usually these are what clang would have said, and
//! are then printed. Some things only an undivided clang gets right, such as the source line of a
//! warning from the back end, or `-MJ`. Then clang carries out the whole call first, and the jobs
//! run silently after it to replace its code.

mod jobs;
mod split;
mod transcript;

use anyhow::{Result, anyhow};

use self::jobs::{Jobs, Round};
use crate::clang::{Ccache, CompileJob, DriverJobs, OwnCommand, PlainReports};
use crate::command::{ToolCommand, remove_output};
use crate::interruption::RemovedOnSignal;
use crate::optimizer::Optimizer;

/// Carries out `call`, a command of clang, and optimizes each module that becomes machine code.
///
/// `identity` is all that decides what `optimizer` makes of a module, for ccache to hash. It is
/// `None` if the optimizer has to run even when the object is known.
pub fn compile(
    call: &ToolCommand,
    optimizer: &impl Optimizer,
    identity: Option<&str>,
) -> Result<()> {
    let own = OwnCommand::before(call)?;
    if let Some(runner) = own.behind_runner(call) {
        return runner.run();
    }
    if let Some(identity) = identity
        && let Some(ccache) = Ccache::in_front_of(call, &own, identity)?
    {
        return ccache.run();
    }

    let driver = DriverJobs::ask(call, &[])?;
    if !driver.jobs.iter().any(CompileJob::makes_machine_code) {
        call.run()?;
        if driver.has_refused {
            eprintln!(
                "warning: clang does not list the jobs of this call, so pareir optimizes nothing"
            );
        }
        return Ok(());
    }

    let jobs = Jobs::new(&driver, optimizer)?;
    if !jobs.need_plain_run() {
        let transcript = jobs.run(Round::First)?;
        if transcript.reads_as_clangs || !jobs.can_run_again() {
            eprint!("{}", driver.diagnostics);
            return transcript.replay();
        }
    }
    run_after_plain_clang(&jobs)
}

fn run_after_plain_clang(jobs: &Jobs<'_, impl Optimizer>) -> Result<()> {
    // An unoptimized output must not pass for the result of a call that was cut short.
    let _on_signal = Vec::from_iter(jobs.outputs().map(RemovedOnSignal::file));

    let plain_result = jobs.run_plain_clang();
    let withheld = Vec::from_iter(jobs.outputs().filter(|output| !output.exists()));
    let reports = PlainReports::save(&jobs.driver.jobs);
    let transcript = jobs.run(Round::AfterPlainClang);
    let transcript = transcript.inspect_err(|_| jobs.outputs().for_each(remove_output))?;
    reports.restore()?;

    if plain_result.is_err() {
        withheld.into_iter().for_each(remove_output);
        return plain_result;
    }
    if jobs.write_to_standard_output() {
        transcript.replay_standard_output()?;
    }
    transcript.replay_news()?;
    transcript.result().map_err(|_| anyhow!("clang cannot build what pareir made of the source"))
}
