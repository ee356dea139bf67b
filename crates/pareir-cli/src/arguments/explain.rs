//! The command line of `pareir explain`.

use std::path::PathBuf;

use clap::Args;

use super::options::parse_bytes;

#[derive(Args)]
pub(crate) struct Explain {
    /// A linked program, in ELF or wasm
    pub(crate) program: PathBuf,
    /// What to explain, with each address before that of its caller [default: a backtrace on standard input]
    #[arg(value_name = "ADDRESS|SYMBOL|FILE:LINE")]
    pub(crate) queries: Vec<String>,
    /// What the link's `--map` wrote, for a program that is stripped
    #[arg(long, value_name = "FILE")]
    pub(crate) map: Option<PathBuf>,
    /// What was added to the program's addresses when it ran [default: 0, or what fits a backtrace]
    #[arg(long, value_name = "ADDRESS", value_parser = parse_bytes)]
    pub(crate) load_address: Option<u64>,
    /// Print the answers as JSON
    #[arg(long)]
    pub(crate) json: bool,
}
