//! `pareir passes`: lists the passes and their options.

use std::io::{self, Write};

use anyhow::Result;
use pareir::Pipeline;

use crate::ui::help;

pub(super) fn run() -> Result<()> {
    Ok(writeln!(io::stdout(), "{}\n\n-Oz runs {}", help::passes(), Pipeline::smallest())?)
}
