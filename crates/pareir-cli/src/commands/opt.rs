//! `pareir opt`: runs a pipeline on a module. `watch` and `worker` do so many times.

mod measure;

use std::io::{self, Write};

use anyhow::{Result, ensure};
use pareir::unstable::Moment;
use pareir::{Pipeline, Session, Stats};

use super::trace::{Trace, refuse_trace};
use crate::arguments::{Opt, Options};
use crate::files::input;
use crate::files::output::Outputs;
use crate::files::reports::{Reports, keep_module};
use crate::resident::{self, Kept};
use crate::ui::diagnostic::BadUsage;
use crate::ui::progress::ProgressLine;

pub(super) fn run(arguments: &Opt, kept: Option<&mut Kept>) -> Result<()> {
    // A mistake in the pipeline should not wait for a large module to load.
    pipeline(arguments)?;
    let threads = arguments.options.thread_count();
    if let Some(kept) = kept {
        let session = kept.session(threads)?;
        let progress = input::load_into(session, &arguments.input)?;
        return optimize(session, arguments, progress).map(drop);
    }
    if arguments.options.resident {
        refuse_trace(arguments.trace.as_deref())?;
        let subject = (&arguments.input, &arguments.destination.output);
        if let Some(outcome) = resident::hand_over(subject, threads) {
            return outcome;
        }
    }

    let trace = arguments.trace.as_deref().map(Trace::start).transpose()?;
    let (mut session, progress) = input::load(&arguments.source())?;
    optimize(&mut session, arguments, progress)?;
    trace.map_or(Ok(()), Trace::save)
}

pub(super) fn pipeline(arguments: &Opt) -> Result<Pipeline> {
    let mut options = arguments.options.clone();
    if arguments.level.is_some() {
        let first = if arguments.no_unwind_tables { "drop-unwind-tables," } else { "" };
        options.passes = Some(format!("{first}{}", Pipeline::smallest()).parse()?);
    }
    options.pipeline(Pipeline::default())
}

/// Optimizes what `session` has loaded, and writes all that `arguments` ask for.
pub(super) fn optimize(
    session: &mut Session,
    arguments: &Opt,
    progress: ProgressLine,
) -> Result<Stats> {
    let options = &arguments.options;
    session.set_cache(options.cache());
    keep_module(options, &arguments.input, Moment::BeforePasses, |out| session.write_bitcode(out))?;
    run_pipeline(session, arguments, &progress)?;
    if arguments.no_unwind_tables {
        warn_of_kept_tables(session, &progress);
    }
    keep_module(options, &arguments.input, Moment::AfterPasses, |out| session.write_bitcode(out))?;

    let mut outputs = Outputs::new(progress);
    outputs.write_module(session, &arguments.destination)?;
    let mut reports = Reports::new(options, &arguments.input, &mut outputs);
    reports.remarks(|| session.remarks())?;
    let stats = session.take_stats();
    reports.stats(|| stats.to_json())?;
    outputs.publish()?;
    Ok(stats)
}

fn run_pipeline(session: &mut Session, arguments: &Opt, progress: &ProgressLine) -> Result<()> {
    let pipeline = pipeline(arguments)?;
    if arguments.options.bisect_limit.is_some() {
        ensure!(!arguments.measure, BadUsage("--measure cannot be used with --bisect-limit"));
        progress.clear();
    }
    if !arguments.measure {
        return run_passes(session, &pipeline, &arguments.options);
    }
    let smallest = measure::find_smallest(session, &pipeline, arguments.llc.as_deref())?;
    // `--stats` describes the run that makes the output, and none of the trials.
    session.take_stats();
    session.optimize(&smallest.pipeline)?;
    progress.clear();
    _ = writeln!(io::stderr(), "{smallest}");
    Ok(())
}

pub(super) fn run_passes(
    session: &mut Session,
    pipeline: &Pipeline,
    options: &Options,
) -> Result<()> {
    match options.bisect_limit {
        Some(limit) => {
            session.bisect(pipeline, limit, |line| _ = writeln!(io::stderr(), "{line}"))?
        }
        None => session.optimize(pipeline)?,
    }
    Ok(())
}

fn warn_of_kept_tables(session: &Session, progress: &ProgressLine) {
    if let Some(remark) = session.remarks().iter().find(|remark| remark.name() == "TablesKept") {
        progress.clear();
        let reason = remark.reason();
        _ = writeln!(io::stderr(), "warning: --no-unwind-tables has no effect: {reason}");
    }
}
