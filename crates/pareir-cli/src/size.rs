//! `pareir size`: what `-Oz` would save, and where.

mod depth;
mod page;
mod report;
mod table;
mod treemap;

use std::io::Write;
use std::path::Path;

use anyhow::Result;

use self::report::Report;
use crate::arguments::Size;
use crate::commands;
use crate::output::Outputs;

pub(crate) fn run(arguments: &Size) -> Result<()> {
    let (mut session, progress) = commands::load(&arguments.source)?;
    let report = Report::new(&mut session, &arguments.source.input)?;
    let mut outputs = Outputs::new(progress);
    if let Some(path) = &arguments.html {
        outputs.write(path, |out| out.write_all(page::render(&report).0.as_bytes()))?;
    }
    if arguments.html.as_ref().is_none_or(|path| path != "-") {
        outputs.write(Path::new("-"), |out| table::write(out, &report, arguments.top))?;
    }
    outputs.publish()
}
