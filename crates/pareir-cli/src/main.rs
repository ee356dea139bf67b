//! The pareir command line.

mod arguments;
mod commands;
mod diagnostic;
mod input;
mod output;
mod progress;
mod show;

use std::process::ExitCode;

use crate::arguments::Command;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let outcome = match arguments::parse() {
        Command::Opt(arguments) => commands::opt(&arguments),
        Command::Verify(source) => commands::verify(&source),
        Command::Extract(arguments) => commands::extract(&arguments),
        Command::Show(arguments) => commands::show(&arguments),
    };
    outcome.map_or_else(|error| diagnostic::report(&error), |()| ExitCode::SUCCESS)
}
