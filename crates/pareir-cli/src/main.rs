//! The pareir command line.
//!
//! [`arguments`] defines the commands, and [`commands`] has a file for each. What they show to a
//! person is in [`ui`], and how they read and write is in [`files`].

mod arguments;
mod commands;
mod files;
mod ui;

use std::process::ExitCode;

use anyhow::{Context, Result};
use pareir_toolchain::interruption;

use crate::ui::{diagnostic, panics};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let outcome = panics::contain(run);
    interruption::halt_if_interrupted();
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => diagnostic::report(&error),
    }
}

fn run() -> Result<()> {
    let command = arguments::parse()?;
    interruption::clean_up_on_signals().context("cannot listen for signals")?;
    commands::run(command)
}
