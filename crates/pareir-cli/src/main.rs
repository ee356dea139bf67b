//! The pareir command line.
//!
//! [`arguments`] defines the commands, and [`commands`] has a file for each. What they show to a
//! person is in [`ui`], and how they read and write is in [`files`]. [`resident`] lets a command
//! run in a process that has run it before.

mod arguments;
mod commands;
mod files;
mod resident;
mod ui;

use std::env;
use std::process::ExitCode;

use anyhow::{Context, Result};
use pareir_toolchain::interruption;

use crate::ui::{diagnostic, panics};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    #[cfg(unix)]
    resident::serve_if_asked();
    let outcome = panics::contain(run);
    interruption::halt_if_interrupted();
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => diagnostic::report(&error).into(),
    }
}

fn run() -> Result<()> {
    let command = arguments::parse(env::args_os().skip(1).collect())?;
    interruption::clean_up_on_signals().context("cannot listen for signals")?;
    commands::run(command, None)
}
