//! `cargo xtask bench-relink`: what `pareir link` costs and gives, beside LLVM's own LTO.

mod generated;
mod instructions;
mod report;
mod table;
mod time;

use anyhow::{Result, ensure};

use crate::corpus::Variant;
use crate::lto::Lines;
use crate::pareir::{self, Pareir};

const PROGRAMS: [&str; 5] = ["zlib", "lua", "sqlite", "zstd", "luau"];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Only these programs
    #[arg(long, value_delimiter = ',', value_parser = PROGRAMS, default_values = PROGRAMS)]
    program: Vec<String>,
    /// What to measure
    #[arg(long, default_value = "time")]
    measure: Measure,
    /// For time: how many edits are made to each program
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    edits: usize,
    /// For time: what those edits do to the lines below them, and so to `__LINE__`
    #[arg(long, default_value = "move")]
    lines: Lines,
    /// For time: how the programs are compiled
    #[arg(long, default_value = "Oz")]
    variant: Variant,
    /// For time: leave out the two edits with -g
    #[arg(long)]
    no_debug_info: bool,
    /// Time generated programs with this many functions, in place of the corpus
    #[arg(long, value_name = "FUNCTIONS", value_delimiter = ',')]
    #[arg(conflicts_with_all = ["program", "measure"])]
    generated: Vec<usize>,
    /// Pass this on to `pareir link`, as in --link-option=--partitions=32
    #[arg(long, value_name = "OPTION")]
    link_option: Vec<String>,
    #[command(flatten)]
    pareir: pareir::Options,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Measure {
    /// Of a cold link and of relinks, beside full LTO and ThinLTO
    Time,
    /// That the workload executes at -O2 with `--passes=`, beside full LTO
    Instructions,
    /// The time that `--report` adds
    Report,
}

struct Bench<'a> {
    options: &'a Options,
    pareir: Pareir,
    link_options: Vec<&'a str>,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    ensure!(options.edits > 0, "--edits must be at least 1");
    let pareir = Pareir::build(&options.pareir)?;
    let link_options = options.link_option.iter().map(String::as_str).collect();
    let bench = Bench { options, pareir, link_options };
    if !options.generated.is_empty() {
        return generated::run(&bench);
    }
    match options.measure {
        Measure::Time => time::run(&bench),
        Measure::Report => report::run(&bench),
        Measure::Instructions => instructions::run(&bench),
    }
}
