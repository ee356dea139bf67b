//! The commands and their options.

use std::ffi::OsString;
use std::fmt::Write;
use std::path::PathBuf;

use clap::{Args, Parser, ValueEnum};
use pareir::Pipeline;

/// An incremental, parallel optimizer for LLVM IR
#[derive(Parser)]
#[command(name = "pareir", version)]
pub(crate) enum Command {
    /// Run a pipeline of passes on a module
    #[command(after_help = list_of_passes())]
    Opt(Box<Opt>),
    /// Check that a module is well formed
    Verify(Source),
    /// Print an analysis of each function
    Show(Show),
    /// Move blocks of a function into a new function
    Extract(Extract),
}

#[derive(Args)]
pub(crate) struct Source {
    /// A module as text or bitcode, or `-` for standard input
    pub(crate) input: PathBuf,
    /// How many threads to use [default: one for each core]
    #[arg(short = 'j', long, value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(crate) threads: Option<u16>,
}

#[derive(Args)]
pub(crate) struct Destination {
    /// Where to write the module; `-` is standard output
    #[arg(short, long, default_value = "-")]
    pub(crate) output: PathBuf,
    /// Write text, whatever the output is called
    #[arg(short = 'S')]
    pub(crate) text: bool,
    /// Write bitcode, as for an output whose name ends in `.bc`
    #[arg(long, conflicts_with = "text")]
    pub(crate) bitcode: bool,
}

#[derive(Args)]
pub(crate) struct Opt {
    #[command(flatten)]
    pub(crate) destination: Destination,
    /// The passes to run, such as `common-gep<no-hoist>,verify`; `-passes=...` works too
    #[arg(short, long, value_name = "PIPELINE")]
    pub(crate) passes: Option<Pipeline>,
    /// `-Oz` makes the program as small as pareir can
    #[arg(short = 'O', value_name = "LEVEL", value_parser = ["z"], conflicts_with = "passes")]
    pub(crate) level: Option<String>,
    /// With `-Oz`, drop the unwind tables that only profilers and debuggers need
    #[arg(long, requires = "level")]
    pub(crate) no_unwind_tables: bool,
    /// Verify each function after every pass that changes it
    #[arg(long)]
    pub(crate) verify_each: bool,
    /// Leave functions whose names match this pattern as they are (repeatable)
    #[arg(long, value_name = "GLOB")]
    pub(crate) skip: Vec<String>,
    /// Leave the functions of this section as they are (repeatable)
    #[arg(long, value_name = "NAME")]
    pub(crate) skip_section: Vec<String>,
    /// Write counts and timings to this file, as JSON
    #[arg(long, value_name = "FILE")]
    pub(crate) stats: Option<PathBuf>,
    /// Write what the passes did and declined to do to this file, as LLVM's YAML remarks
    #[arg(long, value_name = "FILE")]
    pub(crate) remarks: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) source: Source,
}

#[derive(Args)]
pub(crate) struct Extract {
    /// The blocks to move, which must have one entry; names have no `@` or `%` (repeatable)
    #[arg(long, value_name = "FUNCTION:BLOCK;BLOCK", required = true, value_parser = split_region)]
    pub(crate) region: Vec<(String, String)>,
    #[command(flatten)]
    pub(crate) destination: Destination,
    #[command(flatten)]
    pub(crate) source: Source,
}

/// At the last colon, since the names of Objective-C methods have some.
fn split_region(text: &str) -> Result<(String, String), &'static str> {
    let (function, blocks) = text.rsplit_once(':').ok_or("expected FUNCTION:BLOCK;BLOCK")?;
    Ok((function.to_owned(), blocks.to_owned()))
}

#[derive(Args)]
pub(crate) struct Show {
    /// What to print
    pub(crate) analysis: Analysis,
    /// Print this function alone; the name has no `@`
    #[arg(long, value_name = "NAME")]
    pub(crate) function: Option<String>,
    /// How to print it
    #[arg(long, default_value = "text")]
    pub(crate) format: Format,
    #[command(flatten)]
    pub(crate) source: Source,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Analysis {
    /// Each block's successors and predecessors
    Cfg,
    /// Each block's immediate dominator
    Dominators,
    /// Each block's immediate post-dominator
    PostDominators,
    /// Natural loops and how they nest
    Loops,
    /// How values change from one round of a loop to the next, and trip counts
    ScalarEvolution,
    /// The addresses that several `getelementptr`s may share
    GepClasses,
    /// The longest single-entry stretches of code that may be outlined
    Regions,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Format {
    /// For people
    Text,
    /// For programs
    Json,
    /// For Graphviz
    Dot,
}

/// Exits with status 2 on bad usage.
pub(crate) fn parse() -> Command {
    let mut arguments: Vec<OsString> = std::env::args_os().collect();
    for argument in arguments.iter_mut().take_while(|argument| *argument != "--") {
        // LLVM's tools spell long options with one dash.
        if let Some(text) = argument.to_str()
            && matches!(text.split('=').next(), Some("-passes" | "-verify-each"))
        {
            *argument = format!("-{text}").into();
        }
    }
    Command::parse_from(arguments)
}

fn list_of_passes() -> String {
    let mut text = String::from("Passes:");
    for pass in Pipeline::known_passes() {
        _ = write!(text, "\n  {:<24}{}", pass.name(), pass.description());
        for (option, description) in pass.options() {
            _ = write!(text, "\n    {option:<22}{description}");
        }
    }
    text
}
