//! `pareir size`: what `-Oz` would save, and where; or how two linked programs differ.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result};
use pareir::unstable::SizeReport;
use pareir_image::report::{Diff, Report};

use crate::arguments::Size;
use crate::files::input;
use crate::files::output::Outputs;
use crate::ui::report::diff;
use crate::ui::size::{page, table};

pub(super) fn run(arguments: &Size) -> Result<()> {
    if let Some(new) = &arguments.new {
        return compare(&arguments.source.input, new, arguments.top);
    }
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

fn compare(old: &Path, new: &Path, rows: usize) -> Result<()> {
    let read = |path: &Path| {
        let json = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
        Report::from_json(&json).with_context(|| path.display().to_string())
    };
    Ok(diff::write(&mut io::stdout().lock(), &Diff::new(&read(old)?, &read(new)?), rows)?)
}
