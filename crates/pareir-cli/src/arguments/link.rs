//! The options of `pareir link`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use pareir::Pipeline;

use super::{CacheOptions, Tool};

#[derive(Args)]
pub(crate) struct Link {
    /// The passes to run in place of -Oz; empty for none [env: PAREIR_PASSES]
    #[arg(short, long, value_name = "PIPELINE")]
    pub(crate) passes: Option<Pipeline>,
    /// How many parts LLVM works on [default: as many as keep each part small]
    #[arg(long, value_name = "N", value_parser = parse_partitions)]
    pub(crate) partitions: Option<NonZeroUsize>,
    /// Neither read nor write the cache
    #[arg(long)]
    pub(crate) no_cache: bool,
    #[command(flatten)]
    pub(crate) cache: CacheOptions,
    /// How many jobs to run at once [default: one for each core]
    #[arg(short = 'j', long, value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(crate) threads: Option<u16>,
    /// Write the time of each stage and the number of jobs to this file, as JSON
    #[arg(long, value_name = "FILE")]
    pub(crate) stats: Option<PathBuf>,
    /// Write what each thread did and when to this file, as a Chrome trace
    #[arg(long, value_name = "FILE")]
    pub(crate) trace: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) tool: Tool,
}

fn parse_partitions(text: &str) -> Result<NonZeroUsize, &'static str> {
    let count = text.parse::<u16>().ok().and_then(|count| NonZeroUsize::new(count.into()));
    count.ok_or("expected a number from 1 to 65535")
}
