//! `pareir link`: links with clang, and optimizes the whole program.

mod budgets;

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
    options.check_conflicts()?;
    let on_module = |program: &str, moment: Moment, bitcode: &[u8]| {
        keep_module(options, Path::new(program), moment, |out| out.write_all(bitcode))
    };
    let mut report = link(&LinkOptions {
        pipeline: options.pipeline(Pipeline::smallest())?,
        effort: options.effort(),
        objective: options.objective(),
        bisect_limit: options.bisect_limit,
        wants_remarks: options.remarks.is_some(),
        inspection: options.inspection(),
        partitions: options.partitions,
        cache: options.cache_or_default(),
        session: kept.map(|kept| kept.link_session(slots.limit())).transpose()?,
        slots,
        on_progress: listener.on_progress,
        on_message: listener.on_message,
        on_module: options.keep_modules.is_some().then_some(&on_module),
    })?;

    let Some(output) = report.output.take() else { return Ok(()) };
    let subject = report.program.as_ref().map_or(output.as_path(), Path::new);
    let mut outputs = Outputs::new(ProgressLine::hidden());
    let mut reports = Reports::new(options, subject, &mut outputs);
    // A call that links no bitcode leaves the last link's remarks and statistics alone.
    if report.program.is_some() {
        reports.stats(|| report.stats.to_json())?;
        reports.remarks(|| report.remarks)?;
    }
    report.sizes.iter().try_for_each(|sizes| reports.sizes(sizes))?;
    report.map.iter().try_for_each(|map| reports.map(map))?;
    outputs.publish()?;

    let inspection = options.inspection();
    if (inspection.wants_comparison || inspection.wants_map)
        && report.sizes.is_none()
        && report.map.is_none()
    {
        (listener.on_message)(&format!(
            "warning: {} gets no report or map, since it is no linked program",
            subject.display()
        ));
    }
    budgets::enforce(options, subject, &output, report.sizes.as_ref(), listener.on_message)
}
