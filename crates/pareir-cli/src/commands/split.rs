//! `pareir split`: writes a module as partitions that can be compiled apart.

use std::fs;
use std::io::Write;

use anyhow::{Context, Result, ensure};

use crate::arguments::Split;
use crate::files::input;
use crate::files::output::Outputs;

/// Each partition is a file, so a mistyped count could fill the disk.
const MAX_PARTITIONS: usize = 1 << 16;

pub(super) fn run(arguments: &Split) -> Result<()> {
    let Split { partitions: count, output: folder, source } = arguments;
    ensure!(count.get() <= MAX_PARTITIONS, "there can be at most {MAX_PARTITIONS} partitions");
    let (session, progress) = input::load(source)?;
    let partitions = pareir::unstable::split(&session, *count)?;

    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    let mut outputs = Outputs::new(progress);
    for (index, bitcode) in partitions.iter().enumerate() {
        outputs.write(&folder.join(format!("{index}.bc")), |out| out.write_all(bitcode))?;
    }
    outputs.publish()
}
