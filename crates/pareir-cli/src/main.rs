//! The pareir command line.

mod arguments;
mod commands;
mod diagnostic;
mod help;
mod input;
mod measure;
mod output;
mod panics;
mod progress;
mod show;
mod size;
mod tools;
mod trace;
mod watch;
mod worker;

use std::process::ExitCode;

use crate::arguments::Command;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    panics::contain(run).map_or_else(|error| diagnostic::report(&error), |()| ExitCode::SUCCESS)
}

fn run() -> anyhow::Result<()> {
    match arguments::parse()? {
        Command::Opt(arguments) => commands::opt(&arguments),
        Command::Verify(source) => commands::verify(&source),
        Command::Show(arguments) => commands::show(&arguments),
        Command::Extract(arguments) => commands::extract(&arguments),
        Command::Size(arguments) => size::run(&arguments),
        Command::Passes => help::print_passes(),
        Command::Completions { shell } => help::print_completions(shell),
        Command::Watch(arguments) => watch::run(&arguments),
        Command::Worker(arguments) => worker::run(&arguments),
        Command::Cc(tool) => tools::cc::run(&tool.call),
        Command::Link(tool) => tools::link::run(&tool.call),
        Command::Cargo(tool) => tools::cargo::run(&tool.call),
        Command::Cache(arguments) => commands::cache(&arguments),
    }
}
