//! `pareir size`: what `-Oz` would save, and where.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use pareir::unstable::SizeReport;

use crate::arguments::Size;
use crate::files::input;
use crate::files::output::Outputs;
use crate::ui::size::{page, table};

pub(super) fn run(arguments: &Size) -> Result<()> {
    let (mut session, progress) = input::load(&arguments.source)?;
    let module_name = arguments.source.input.display().to_string();
    let report = SizeReport::new(&mut session, module_name)?;

    let mut outputs = Outputs::new(progress);
    if let Some(path) = &arguments.html {
        outputs.write(path, |out| out.write_all(page::render(&report).into_string().as_bytes()))?;
    }
    let page_takes_stdout = arguments.html.as_ref().is_some_and(|path| path == "-");
    if !page_takes_stdout {
        outputs.write(Path::new("-"), |out| table::write(out, &report, arguments.top))?;
    }
    outputs.publish()
}
