//! What each command does.

use std::io::Write;
use std::mem::ManuallyDrop;
use std::path::Path;

use anyhow::Result;
use pareir::{Pipeline, Session};

use crate::arguments::{Destination, Extract, Opt, Show, Source};
use crate::input::Input;
use crate::output::Outputs;
use crate::progress::ProgressLine;

pub(crate) fn opt(arguments: &Opt) -> Result<()> {
    let pipeline = pipeline(arguments)?;
    let (mut session, progress) = load(&arguments.source)?;
    session.optimize(&pipeline)?;

    let mut outputs = Outputs::new(progress);
    write_module(&mut outputs, &session, &arguments.destination)?;
    if let Some(path) = &arguments.remarks {
        let remarks = session.remarks();
        outputs.write(path, |out| remarks.iter().try_for_each(|it| write!(out, "{it}")))?;
    }
    if let Some(path) = &arguments.stats {
        outputs.write(path, |out| out.write_all(session.take_stats().to_json().as_bytes()))?;
    }
    outputs.publish()
}

fn write_module(outputs: &mut Outputs, session: &Session, to: &Destination) -> Result<()> {
    if to.bitcode || (!to.text && to.output.extension().is_some_and(|it| it == "bc")) {
        outputs.write(&to.output, |out| session.write_bitcode(out))
    } else {
        outputs.write(&to.output, |out| session.write_text(out))
    }
}

fn pipeline(arguments: &Opt) -> Result<Pipeline> {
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

/// The session is never dropped: the system reclaims its memory much faster.
fn load(source: &Source) -> Result<(ManuallyDrop<Session>, ProgressLine)> {
    let input = Input::open(&source.input)?;
    let threads = source.threads.map_or(0, usize::from);
    let mut session = ManuallyDrop::new(Session::with_threads(threads)?);
    let progress = ProgressLine::follow(&mut session);
    session.load(&input.name, input.bytes())?;
    Ok((session, progress))
}
