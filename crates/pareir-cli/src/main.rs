//! The pareir command line.
//!
//! [`arguments`] defines the commands, and [`commands`] has a file for each. What they show to a
//! person is in [`ui`], and how they read and write is in [`files`].

mod arguments;
mod commands;
mod files;
mod ui;

use std::process::ExitCode;

use crate::ui::{diagnostic, panics};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    match panics::contain(|| commands::run(arguments::parse()?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => diagnostic::report(&error),
    }
}
