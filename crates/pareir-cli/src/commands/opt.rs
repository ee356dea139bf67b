//! `pareir opt`: runs a pipeline on a module. `watch` and `worker` do so many times.

mod measure;

use std::io::{self, Write};

use anyhow::{Result, ensure};
use pareir::{Pipeline, Session, Stats};

use super::trace::Trace;
use crate::arguments::Opt;
use crate::files::input;
use crate::files::output::Outputs;
use crate::ui::diagnostic::BadUsage;
use crate::ui::progress::ProgressLine;

pub(super) fn run(arguments: &Opt) -> Result<()> {
    // A mistake in the pipeline should not wait for a large module to load.
    pipeline(arguments)?;
    let trace = arguments.trace.as_deref().map(Trace::start).transpose()?;
    let (mut session, progress) = input::load(&arguments.source)?;
    optimize(&mut session, arguments, progress)?;
    trace.map_or(Ok(()), Trace::save)
}

/// A process can record only one trace, so the commands that serve many requests record none.
pub(super) fn refuse_trace(arguments: &Opt) -> Result<()> {
    ensure!(arguments.trace.is_none(), BadUsage("--trace is for a single run of `pareir opt`"));
    Ok(())
}

pub(super) fn pipeline(arguments: &Opt) -> Result<Pipeline> {
    let mut pipeline = match arguments.level {
        Some(_) if arguments.no_unwind_tables => {
            format!("drop-unwind-tables,{}", Pipeline::smallest()).parse()?
        }
        Some(_) => Pipeline::smallest(),
        None => arguments.passes.clone().unwrap_or_default(),
    };
    pipeline = pipeline.verify_each(arguments.verify_each);
    for pattern in &arguments.skip {
        pipeline = pipeline.skip(pattern)?;
    }
    for section in &arguments.skip_section {
        pipeline = pipeline.skip_section(section);
    }
    Ok(pipeline)
}

/// Optimizes what `session` has loaded, and writes all that `arguments` ask for.
pub(super) fn optimize(
    session: &mut Session,
    arguments: &Opt,
    progress: ProgressLine,
) -> Result<Stats> {
    session.set_cache(arguments.cache.cache());
    run_pipeline(session, arguments, &progress)?;
    if arguments.no_unwind_tables {
        warn_of_kept_tables(session, &progress);
    }
    write_outputs(session, arguments, progress)
}

fn run_pipeline(session: &mut Session, arguments: &Opt, progress: &ProgressLine) -> Result<()> {
    let pipeline = pipeline(arguments)?;
    if let Some(limit) = arguments.bisect_limit {
        progress.clear();
        session.bisect(&pipeline, limit, |line| _ = writeln!(io::stderr(), "{line}"))?;
    } else if arguments.measure {
        let smallest = measure::find_smallest(session, &pipeline, arguments.llc.as_deref())?;
        // `--stats` describes the run that makes the output, and none of the trials.
        session.take_stats();
        session.optimize(&smallest.pipeline)?;
        progress.clear();
        _ = writeln!(io::stderr(), "{smallest}");
    } else {
        session.optimize(&pipeline)?;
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

fn write_outputs(session: &mut Session, arguments: &Opt, progress: ProgressLine) -> Result<Stats> {
    let mut outputs = Outputs::new(progress);
    outputs.write_module(session, &arguments.destination)?;
    if let Some(path) = &arguments.remarks {
        let remarks = session.remarks();
        outputs.write(path, |out| remarks.iter().try_for_each(|remark| write!(out, "{remark}")))?;
    }
    let stats = session.take_stats();
    if let Some(path) = &arguments.stats {
        outputs.write(path, |out| out.write_all(stats.to_json().as_bytes()))?;
    }
    outputs.publish()?;
    Ok(stats)
}
