//! `pareir link`: links with clang, and optimizes the whole program.

use std::ffi::OsString;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use pareir::Pipeline;
use pareir::unstable::{LinkOptions, LinkProgress, LinkReport, Moment, link};
use pareir_toolchain::{JobSlots, OwnCommand};

use super::trace::{Trace, refuse_trace};
use crate::arguments::{Link, Options};
use crate::files::output::Outputs;
use crate::files::reports::{Reports, keep_module};
use crate::resident::{self, Kept};
use crate::ui::link_progress::LinkProgressLine;
use crate::ui::progress::ProgressLine;

/// Where a link tells the user what it is doing.
pub(super) struct Listener<'a> {
    pub(super) on_progress: &'a (dyn Fn(LinkProgress) + Sync),
    pub(super) on_message: &'a (dyn Fn(&str) + Sync),
}

pub(super) fn run(arguments: &Link, kept: Option<&mut Kept>) -> Result<()> {
    let call = arguments.tool.command();
    if let Some(runner) = OwnCommand::before(&call)?.behind_runner(&call) {
        return runner.run();
    }
    let options = &arguments.options;
    if options.resident && kept.is_none() {
        refuse_trace(arguments.trace.as_deref())?;
        if let Some(outcome) = hand_over(&arguments.tool.call, options) {
            return outcome;
        }
    }

    // SAFETY: so far the process holds only the sockets for signals, which pass for no jobserver.
    let slots = unsafe { JobSlots::from_environment(options.thread_count()) };
    let trace = arguments.trace.as_deref().map(Trace::start).transpose()?;
    let progress = LinkProgressLine::new();
    let listener = Listener {
        on_progress: &|state| progress.draw(state),
        on_message: &|message| progress.print(message),
    };
    run_with(options, slots, kept, &listener, |options| link(&call, options))?;
    trace.map_or(Ok(()), Trace::save)
}

/// [`resident::hand_over`] for the link whose compiler or linker gets these `words`.
pub(super) fn hand_over(words: &[OsString], options: &Options) -> Option<Result<()>> {
    // The other words change with each new object file.
    let output = words.array_windows().rfind(|[flag, _]| flag == "-o");
    resident::hand_over(output.map_or(words, |pair| pair), options.thread_count())
}

/// Has `link` do a link as `options` say, and writes the reports that they ask for.
pub(super) fn run_with(
    options: &Options,
    slots: JobSlots,
    kept: Option<&mut Kept>,
    listener: &Listener<'_>,
    link: impl FnOnce(&LinkOptions<'_>) -> Result<LinkReport>,
) -> Result<()> {
    options.check_search()?;
    let on_module = |program: &str, moment: Moment, bitcode: &[u8]| {
        keep_module(options, Path::new(program), moment, |out| out.write_all(bitcode))
    };
    let report = link(&LinkOptions {
        pipeline: options.pipeline(Pipeline::smallest())?,
        effort: options.effort(),
        objective: options.objective(),
        bisect_limit: options.bisect_limit,
        wants_remarks: options.remarks.is_some(),
        partitions: options.partitions,
        cache: options.cache_or_default(),
        session: kept.map(|kept| kept.link_session(slots.limit())).transpose()?,
        slots,
        on_progress: listener.on_progress,
        on_message: listener.on_message,
        on_module: options.keep_modules.is_some().then_some(&on_module),
    })?;

    // A call that links no bitcode leaves the last link's reports alone.
    let Some(program) = &report.program else { return Ok(()) };
    let mut outputs = Outputs::new(ProgressLine::hidden());
    let mut reports = Reports::new(options, Path::new(program), &mut outputs);
    reports.stats(|| report.stats.to_json())?;
    reports.remarks(|| report.remarks)?;
    outputs.publish()
}
