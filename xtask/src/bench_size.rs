//! `cargo xtask bench-size`: how large each linked program is, beside the best stock build.

mod beside_opt;
mod c_program;
mod figures;
mod program;
mod real_projects;
mod report;
mod rust_program;

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use rayon::iter::{IntoParallelRefIterator, ParallelIterator};

use crate::corpus::{self, Module, Target, Variant};
use crate::llvm::Llvm;
use crate::pareir::{self, Pareir};
use crate::projects::catalog::PROJECTS;

/// The programs that a target's geometric mean is taken over.
const TYPICAL_PROGRAMS: [&str; 4] = ["zlib", "lua", "sqlite", "rust"];

/// These repeat themselves so much that they would flatter a mean.
const REPETITIVE_PROGRAMS: [&str; 2] = ["zstd", "luau"];

/// What a user who cares about size tells lld.
const SMALLEST_ELF: &str = "-Wl,-O2,--gc-sections,--icf=all";

/// `wasm-ld` cannot fold identical code.
const SMALLEST_WASM: &str = "-Wl,-O2,--gc-sections,--strip-all";

/// For C only: C++ and Rust need their tables to unwind.
const NO_UNWIND_TABLES: [&str; 2] = ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables"];

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Only these targets
    #[arg(long, value_delimiter = ',')]
    target: Vec<Target>,
    /// Only these programs
    #[arg(long, value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(TYPICAL_PROGRAMS.iter().chain(&REPETITIVE_PROGRAMS)))]
    program: Vec<String>,
    /// Measure these real projects, or all of them, in place of the corpus
    #[arg(long, value_name = "PROJECT", value_delimiter = ',', num_args = 0..)]
    #[arg(value_parser = PossibleValuesParser::new(PROJECTS.iter().map(|project| project.name)))]
    #[arg(conflicts_with_all = ["target", "program", "keep_cache", "time"])]
    projects: Option<Vec<String>>,
    /// Pass this on to pareir as --effort
    #[arg(long)]
    effort: Option<String>,
    /// Pass this on to pareir as --objective
    #[arg(long)]
    objective: Option<String>,
    /// Pass this on to `pareir link` and `cargo pareir`, as in --link-option=--partitions=32
    #[arg(long, value_name = "OPTION")]
    link_option: Vec<String>,
    /// Do not count the instructions that the workloads execute
    #[arg(long)]
    no_instructions: bool,
    /// Also time the links, one at a time
    #[arg(long)]
    time: bool,
    /// Start from the jobs that pareir cached in the last run
    #[arg(long)]
    keep_cache: bool,
    /// Link nothing: compare `pareir opt -Oz` with LLVM's outliner, by the size of one object
    #[arg(long)]
    #[arg(conflicts_with_all = ["projects", "effort", "objective", "link_option", "time", "keep_cache"])]
    beside_opt: bool,
    #[command(flatten)]
    pareir: pareir::Options,
}

impl Options {
    fn link_options(&self) -> Vec<String> {
        let effort = self.effort.iter().map(|effort| format!("--effort={effort}"));
        let objective = self.objective.iter().map(|objective| format!("--objective={objective}"));
        effort.chain(objective).chain(self.link_option.iter().cloned()).collect()
    }
}

struct Bench<'a> {
    options: &'a Options,
    pareir: Pareir,
    /// For `pareir link` and `cargo pareir`.
    link_options: Vec<String>,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let pareir = Pareir::build(&options.pareir)?;
    let bench = Bench { options, pareir, link_options: options.link_options() };
    if let Some(names) = &options.projects {
        return real_projects::run(&bench, names);
    }
    let modules = selected_modules(options)?;
    if options.beside_opt {
        return beside_opt::run(&bench.pareir, &modules);
    }

    let measure = |module: &Module| program::measure(&bench, module).with_context(|| module.stem());
    let rows: Vec<_> = if options.time {
        modules.iter().map(measure).collect::<Result<_>>()?
    } else {
        modules.par_iter().map(measure).collect::<Result<_>>()?
    };
    report::print_corpus(&rows);
    Ok(())
}

/// The modules of one target are next to each other.
fn selected_modules(options: &Options) -> Result<Vec<Module>> {
    let mut modules = corpus::modules();
    modules.retain(|module| module.variant == Variant::Oz && module.llvm == Llvm::CURRENT);
    modules.retain(|module| !module.program.is_edited());
    modules.retain(|module| is_selected(&options.target, &module.target));
    modules.retain(|module| is_selected(&options.program, &module.program.name.to_owned()));
    ensure!(!modules.is_empty(), "these options select nothing to measure");
    modules.sort_by_key(|module| module.target as u8);
    Ok(modules)
}

fn is_selected<T: PartialEq>(only: &[T], item: &T) -> bool {
    only.is_empty() || only.contains(item)
}
