//! What each command does.

mod build_optimizer;
mod cache;
mod cargo;
mod cc;
mod completions;
mod explain;
mod extract;
mod link;
mod merge;
mod opt;
mod passes;
mod show;
mod size;
mod split;
mod trace;
mod verify;
mod watch;
mod worker;

use anyhow::Result;

use crate::arguments::Command;
use crate::resident::Kept;

/// Something is `kept` only if this is a resident process.
pub(crate) fn run(command: Command, kept: Option<&mut Kept>) -> Result<()> {
    match command {
        Command::Opt(arguments) => opt::run(&arguments, kept),
        Command::Size(arguments) => size::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Verify(source) => verify::run(&source),
        Command::Show(arguments) => show::run(&arguments),
        Command::Extract(arguments) => extract::run(&arguments),
        Command::Merge(arguments) => merge::run(&arguments),
        Command::Split(arguments) => split::run(&arguments),
        Command::Watch(arguments) => watch::run(&arguments),
        Command::Cc(arguments) => cc::run(&arguments),
        Command::Link(arguments) => link::run(&arguments, kept),
        Command::Cargo { words } => cargo::run(&words, kept),
        Command::Worker(arguments) => worker::run(&arguments),
        Command::Cache(arguments) => cache::run(&arguments),
        Command::Passes => passes::run(),
        Command::Completions { shell } => completions::run(shell),
    }
}
