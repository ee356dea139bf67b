//! The options of `pareir split`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;

use super::Source;

#[derive(Args)]
pub(crate) struct Split {
    /// How many partitions to make
    #[arg(long, value_name = "N")]
    pub(crate) partitions: NonZeroUsize,
    /// The folder for the partitions, which are called 0.bc, 1.bc and so on
    #[arg(short, long, value_name = "DIR")]
    pub(crate) output: PathBuf,
    #[command(flatten)]
    pub(crate) source: Source,
}
