//! The options of `pareir merge`.

use std::path::PathBuf;

use clap::Args;

use super::Destination;

#[derive(Args)]
pub(crate) struct Merge {
    /// Modules as text or bitcode
    #[arg(required = true)]
    pub(crate) inputs: Vec<PathBuf>,
    /// Make local every symbol whose name matches none of these patterns (repeatable)
    #[arg(long, value_name = "GLOB")]
    pub(crate) export: Vec<String>,
    /// How many threads to use [default: one for each core]
    #[arg(short = 'j', long, value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(crate) threads: Option<u16>,
    #[command(flatten)]
    pub(crate) destination: Destination,
}
