//! The commands and their options.

mod cargo;
mod explain;
mod merge;
mod options;
mod split;
mod words;

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, ValueEnum};
use pareir_toolchain::ToolCommand;

pub(crate) use self::cargo::CargoPareir;
pub(crate) use self::explain::Explain;
pub(crate) use self::merge::Merge;
pub(crate) use self::options::{CacheOptions, Options};
pub(crate) use self::split::Split;
pub(crate) use self::words::{parse, parse_words};
use crate::ui::help;

/// An incremental, parallel optimizer for LLVM IR
#[derive(Parser)]
#[command(name = "pareir", version, after_help = help::FIRST_STEPS)]
pub(crate) enum Command {
    /// Run a pipeline of passes on a module
    #[command(after_help = help::for_opt())]
    Opt(Box<Opt>),
    /// Estimate what `-Oz` would save, and where; or compare two reports
    #[command(after_help = help::FOR_SIZE)]
    Size(Size),
    /// Say which source an address of a program stands for, also in shared code
    #[command(after_help = help::FOR_EXPLAIN)]
    Explain(Explain),
    /// Check that a module is well formed
    Verify(Source),
    /// Print an analysis of each function
    #[command(after_help = help::FOR_SHOW)]
    Show(Show),
    /// Move blocks of a function into a new function
    #[command(after_help = help::FOR_EXTRACT)]
    Extract(Extract),
    /// Join modules into one
    Merge(Merge),
    /// Split a module into partitions that can be compiled apart
    Split(Split),
    /// Run `opt` again whenever its input changes
    #[command(mut_arg("trace", |option| option.hide(true)))]
    Watch(Box<Opt>),
    /// Compile with clang and optimize, as in `pareir cc clang -Oz -c main.c`
    #[command(after_help = help::FOR_CC)]
    Cc(Box<Cc>),
    /// Link with clang and optimize the whole program, as in `pareir link clang -flto main.o`
    #[command(after_help = help::FOR_LINK)]
    Link(Box<Link>),
    /// What `cargo pareir` runs
    #[command(hide = true)]
    Cargo { words: Vec<OsString> },
    /// Carry out requests in Bazel's JSON worker protocol
    Worker(Worker),
    /// Look at the cache, or empty it
    Cache(CacheCommand),
    /// List the passes and their options
    Passes,
    /// Print a script that completes pareir's commands in a shell
    #[command(after_help = help::FOR_COMPLETIONS)]
    Completions {
        /// The shell that will read it
        shell: clap_complete::Shell,
    },
}

#[derive(Args)]
pub(crate) struct Cc {
    #[command(flatten)]
    pub(crate) options: Options,
    /// Compile nothing, and print what a cache in front of pareir has to hash
    #[arg(long)]
    pub(crate) identity: bool,
    #[command(flatten)]
    pub(crate) tool: Tool,
}

#[derive(Args)]
pub(crate) struct Link {
    #[command(flatten)]
    pub(crate) options: Options,
    /// Write what each thread did and when to this file, as a Chrome trace
    #[arg(long, value_name = "FILE")]
    pub(crate) trace: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) tool: Tool,
}

#[derive(Args)]
pub(crate) struct Tool {
    /// The compiler and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "CLANG")]
    pub(crate) call: Vec<OsString>,
}

impl Tool {
    pub(crate) fn command(&self) -> ToolCommand {
        ToolCommand::from_words(&self.call).expect("clap requires one word")
    }
}

#[derive(Args)]
pub(crate) struct Worker {
    /// Keep warm sessions for inputs of this total size
    #[arg(long, value_name = "MIB", default_value_t = 16, value_parser = clap::value_parser!(u64).range(..1 << 40))]
    pub(crate) keep_mib: u64,
    /// Arguments that come before those of each request
    #[arg(last = true, value_name = "ARGUMENT")]
    pub(crate) first_arguments: Vec<OsString>,
}

#[derive(Args)]
pub(crate) struct CacheCommand {
    pub(crate) action: CacheAction,
    #[command(flatten)]
    pub(crate) options: CacheOptions,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum CacheAction {
    /// Print its size, as JSON
    Stats,
    /// Remove its files
    Clear,
    /// End the processes that `--resident` has left
    Stop,
}

#[derive(Args)]
pub(crate) struct Source {
    /// A module as text or bitcode, or `-` for standard input
    pub(crate) input: PathBuf,
    /// How many threads to use [default: one for each core]
    #[arg(short = 'j', long, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Source {
    /// Zero stands for one thread for each core.
    pub(crate) fn thread_count(&self) -> usize {
        self.threads.map_or(0, usize::from)
    }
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

impl Destination {
    pub(crate) fn wants_bitcode(&self) -> bool {
        let has_bitcode_name = self.output.extension().is_some_and(|extension| extension == "bc");
        self.bitcode || (has_bitcode_name && !self.text)
    }
}

#[derive(Args)]
pub(crate) struct Opt {
    #[command(flatten)]
    pub(crate) destination: Destination,
    /// `-Oz` makes the program as small as pareir can
    #[arg(short = 'O', value_name = "LEVEL", value_parser = ["z"], conflicts_with = "passes")]
    pub(crate) level: Option<String>,
    /// With `-Oz`, drop the unwind tables that only profilers and debuggers need
    #[arg(long, requires = "level")]
    pub(crate) no_unwind_tables: bool,
    /// With `-Oz`, compile several results with llc and keep the smallest, or else the input
    #[arg(long, requires = "level", conflicts_with = "bisect_limit")]
    pub(crate) measure: bool,
    /// The llc for `--measure`, with any flags [default: llc-22 or llc]
    #[arg(long, value_name = "COMMAND", requires = "measure")]
    pub(crate) llc: Option<String>,
    #[command(flatten)]
    pub(crate) options: Options,
    /// Write what each thread did and when to this file, as a Chrome trace
    #[arg(long, value_name = "FILE")]
    pub(crate) trace: Option<PathBuf>,
    /// A module as text or bitcode, or `-` for standard input
    pub(crate) input: PathBuf,
}

impl Opt {
    pub(crate) fn source(&self) -> Source {
        Source { input: self.input.clone(), threads: self.options.threads }
    }

    pub(crate) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        [&mut self.input, &mut self.destination.output]
            .into_iter()
            .chain(&mut self.options.stats)
            .chain(&mut self.options.remarks)
            .chain(&mut self.options.keep_modules)
    }

    pub(crate) fn uses_standard_streams(&self) -> bool {
        let mut paths = [&self.input, &self.destination.output]
            .into_iter()
            .chain(&self.options.stats)
            .chain(&self.options.remarks);
        paths.any(|path| path == "-" || path == "/dev/stdout")
    }
}

#[derive(Args)]
pub(crate) struct Size {
    /// Also write the whole report to this file, as one page that needs no other
    #[arg(long, value_name = "FILE")]
    pub(crate) html: Option<PathBuf>,
    /// How many rows each table has
    #[arg(long, value_name = "ROWS", default_value_t = 10)]
    pub(crate) top: usize,
    /// Take INPUT and NEW for JSON from `--report`, and print what has changed
    #[arg(long, requires = "new", conflicts_with = "html")]
    pub(crate) diff: bool,
    #[command(flatten)]
    pub(crate) source: Source,
    /// The later report, for `--diff`
    #[arg(requires = "diff")]
    pub(crate) new: Option<PathBuf>,
}

#[derive(Args)]
pub(crate) struct Extract {
    /// The blocks to move, which must have one entry; names have no `@` or `%` (repeatable)
    #[arg(long, value_name = "FUNCTION:BLOCK;BLOCK", required = true, value_parser = Region::parse)]
    pub(crate) region: Vec<Region>,
    #[command(flatten)]
    pub(crate) destination: Destination,
    #[command(flatten)]
    pub(crate) source: Source,
}

/// The value of one `--region`.
#[derive(Clone)]
pub(crate) struct Region {
    pub(crate) function: String,
    blocks: String,
}

impl Region {
    fn parse(text: &str) -> Result<Self, &'static str> {
        // The last colon is the separator, since the names of Objective-C methods have colons too.
        let (function, blocks) = text.rsplit_once(':').ok_or("expected FUNCTION:BLOCK;BLOCK")?;
        Ok(Self { function: function.to_owned(), blocks: blocks.to_owned() })
    }

    pub(crate) fn block_names(&self) -> Vec<&str> {
        self.blocks.split(';').collect()
    }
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
