//! What each command does.

use std::io::Write;
use std::mem::ManuallyDrop;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use pareir::{Pipeline, Session, Stats};

use crate::arguments::{CacheAction, CacheCommand, Destination, Extract, Opt, Show, Source};
use crate::diagnostic::BadUsage;
use crate::input::Input;
use crate::measure;
use crate::output::Outputs;
use crate::progress::ProgressLine;
use crate::trace::Trace;

pub(crate) fn opt(arguments: &Opt) -> Result<()> {
    pipeline(arguments)?;
    let trace = arguments.trace.as_ref().map(|_| Trace::start()).transpose()?;
    let (mut session, progress) = load(&arguments.source)?;
    optimize(&mut session, arguments, progress)?;
    trace.zip(arguments.trace.as_ref()).map_or(Ok(()), |(trace, path)| trace.save(path))
}

/// For the commands that serve many requests.
pub(crate) fn refuse_trace(arguments: &Opt) -> Result<()> {
    ensure!(arguments.trace.is_none(), BadUsage("--trace is for a single run of `pareir opt`"));
    Ok(())
}

/// Optimizes what `session` has loaded, and writes all that `arguments` ask for.
pub(crate) fn optimize(
    session: &mut Session,
    arguments: &Opt,
    progress: ProgressLine,
) -> Result<Stats> {
    session.set_cache(arguments.cache.cache());
    let pipeline = pipeline(arguments)?;
    match arguments.bisect_limit {
        Some(limit) => {
            progress.clear();
            session.bisect(&pipeline, limit, |line| _ = writeln!(std::io::stderr(), "{line}"))?;
        }
        None if arguments.measure => {
            let smallest = measure::choose(session, &pipeline, arguments.llc.as_deref())?;
            // The statistics are those of the run that counts.
            session.take_stats();
            session.optimize(&smallest.pipeline)?;
            progress.clear();
            _ = writeln!(std::io::stderr(), "{smallest}");
        }
        None => session.optimize(&pipeline)?,
    }

    if arguments.no_unwind_tables {
        warn_of_kept_tables(session, &progress);
    }

    let mut outputs = Outputs::new(progress);
    write_module(&mut outputs, session, &arguments.destination)?;
    if let Some(path) = &arguments.remarks {
        let remarks = session.remarks();
        outputs.write(path, |out| remarks.iter().try_for_each(|it| write!(out, "{it}")))?;
    }
    let stats = session.take_stats();
    if let Some(path) = &arguments.stats {
        outputs.write(path, |out| out.write_all(stats.to_json().as_bytes()))?;
    }
    outputs.publish().map(|()| stats)
}

fn warn_of_kept_tables(session: &Session, progress: &ProgressLine) {
    if let Some(remark) = session.remarks().iter().find(|remark| remark.name() == "TablesKept") {
        progress.clear();
        let reason = remark.reason();
        _ = writeln!(std::io::stderr(), "warning: --no-unwind-tables has no effect: {reason}");
    }
}

fn write_module(outputs: &mut Outputs, session: &Session, to: &Destination) -> Result<()> {
    if to.bitcode || (!to.text && to.output.extension().is_some_and(|it| it == "bc")) {
        outputs.write(&to.output, |out| session.write_bitcode(out))
    } else {
        outputs.write(&to.output, |out| session.write_text(out))
    }
}

pub(crate) fn pipeline(arguments: &Opt) -> Result<Pipeline> {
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
    Ok(arguments.skip_section.iter().fold(pipeline, |it, section| it.skip_section(section)))
}

pub(crate) fn extract(arguments: &Extract) -> Result<()> {
    let (mut session, progress) = load(&arguments.source)?;
    let regions = arguments.region.iter();
    let blocks: Vec<Vec<&str>> = regions.clone().map(|it| it.1.split(';').collect()).collect();
    let regions = regions.zip(&blocks).map(|((function, _), blocks)| (&**function, &**blocks));
    session.extract(&Vec::from_iter(regions))?;

    let mut outputs = Outputs::new(progress);
    write_module(&mut outputs, &session, &arguments.destination)?;
    outputs.publish()
}

pub(crate) fn verify(source: &Source) -> Result<()> {
    load(source).map(drop)
}

pub(crate) fn show(arguments: &Show) -> Result<()> {
    let (session, progress) = load(&arguments.source)?;
    let functions: Box<dyn Iterator<Item = _>> = match &arguments.function {
        Some(name) => Box::new(std::iter::once(session.function(name)?)),
        None => Box::new(session.functions()),
    };
    let mut outputs = Outputs::new(progress);
    outputs.write(Path::new("-"), |out| {
        crate::show::write(out, functions, arguments.analysis, arguments.format)
    })?;
    outputs.publish()
}

pub(crate) fn cache(arguments: &CacheCommand) -> Result<()> {
    let cache =
        arguments.options.cache().ok_or(BadUsage("name the cache with --cache or PAREIR_CACHE"))?;
    let folder = cache.folder().display();
    if arguments.action == CacheAction::Clear {
        return cache.clear().with_context(|| format!("cannot clear {folder}"));
    }
    let usage = cache.usage().with_context(|| format!("cannot read {folder}"))?;
    let stats = serde_json::json!({ "modules": usage.modules, "bytes": usage.bytes });
    Ok(writeln!(std::io::stdout(), "{stats:#}")?)
}

/// The session is never dropped: the system reclaims its memory much faster.
pub(crate) fn load(source: &Source) -> Result<(ManuallyDrop<Session>, ProgressLine)> {
    let input = Input::open(&source.input)?;
    let mut session = ManuallyDrop::new(Session::with_threads(source.thread_count())?);
    let progress = ProgressLine::follow(&mut session);
    session.load(&input.name, input.bytes())?;
    Ok((session, progress))
}
