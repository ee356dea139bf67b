//! `pareir extract`: moves blocks of a function into a new function.

use anyhow::Result;

use crate::arguments::Extract;
use crate::files::input;
use crate::files::output::Outputs;

pub(super) fn run(arguments: &Extract) -> Result<()> {
    let (mut session, progress) = input::load(&arguments.source)?;
    let functions = arguments.region.iter().map(|region| region.function.as_str());
    let blocks = Vec::from_iter(arguments.region.iter().map(|region| region.block_names()));
    let regions = Vec::from_iter(functions.zip(blocks.iter().map(Vec::as_slice)));
    session.extract(&regions)?;

    let mut outputs = Outputs::new(progress);
    outputs.write_module(&session, &arguments.destination)?;
    outputs.publish()
}
