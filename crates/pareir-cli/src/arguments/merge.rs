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
    #[command(flatten)]
    pub(crate) destination: Destination,
}
