//! `pareir merge`: joins modules into one.

use std::io::{self, Write};
use std::mem::ManuallyDrop;

use anyhow::Result;
use pareir::Session;
use pareir::unstable::load_merged;

use crate::arguments::Merge;
use crate::files::input::Input;
use crate::files::output::Outputs;
use crate::ui::progress::ProgressLine;

pub(super) fn run(arguments: &Merge) -> Result<()> {
    let inputs: Vec<Input> =
        arguments.inputs.iter().map(|path| Input::read(path)).collect::<Result<_>>()?;
    let files = Vec::from_iter(inputs.iter().map(|input| (input.name.as_str(), &input.bytes[..])));
    let threads = arguments.threads.map_or(0, usize::from);
    let mut session = ManuallyDrop::new(Session::with_threads(threads)?);
    let progress = ProgressLine::follow(&mut session);
    let warnings = load_merged(&mut session, &files, &arguments.export)?;
    drop(inputs);

    let mut outputs = Outputs::new(progress);
    outputs.write_module(&session, &arguments.destination)?;
    outputs.publish()?;
    for warning in warnings {
        _ = writeln!(io::stderr(), "warning: {warning}");
    }
    Ok(())
}
