//! The project's chores, run as `cargo xtask COMMAND`. docs/testing.md describes them.

mod cache;
mod corpus;
mod llvm;
mod process;
mod project;

use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Build the real programs that the checks run on, into target/corpus
    Corpus(corpus::Options),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Corpus(options) => corpus::run(&options),
    }
}
