//! `cargo xtask bench-size`: how large each program is as it comes, after LLVM's size passes and
//! after pareir's.

mod report;
mod version;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use rayon::prelude::*;

use self::version::Version;
use crate::corpus::{self, Module, Target, Variant};
use crate::pareir::{self, Pareir};
use crate::project;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Only these targets
    #[arg(long, value_delimiter = ',')]
    target: Vec<Target>,
    /// Only these programs
    #[arg(long, value_delimiter = ',')]
    program: Vec<String>,
    /// Only these figures
    #[arg(long, value_delimiter = ',')]
    measure: Vec<Measure>,
    /// Run this pipeline instead of -Oz
    #[arg(long, value_name = "PIPELINE")]
    passes: Option<String>,
    /// Leave out LLVM's pipeline
    #[arg(long)]
    no_llvm: bool,
    #[command(flatten)]
    pareir: pareir::Options,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug, ValueEnum)]
enum Measure {
    /// Text and data of the object file
    Object,
    /// The same after linking, with unused sections dropped and identical ones folded
    Linked,
    /// On wasm32, the linked file after `wasm-opt -Oz`
    WasmOpt,
    /// On x86-64, the instructions that the workload executes
    Instructions,
}

impl Measure {
    fn applies_to(self, target: Target) -> bool {
        match self {
            Measure::Object | Measure::Linked => true,
            Measure::WasmOpt => target == Target::Wasm32,
            Measure::Instructions => target == Target::X86_64,
        }
    }
}

/// One program's figures, each list in the order of the measures.
struct Row {
    program: &'static str,
    input: Vec<u64>,
    llvm: Peer,
    ours: Vec<u64>,
}

enum Peer {
    Measured(Vec<u64>),
    WritesInvalidIr,
    LeftOut,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let modules = selected_modules(options)?;
    let pareir = Pareir::build(&options.pareir)?;
    for group in modules.chunk_by(|left, right| left.target == right.target) {
        let target = group[0].target;
        let measures = selected_measures(options, target);
        let row = |module: &Module| {
            measure_row(options, &pareir, module, &measures).with_context(|| module.name())
        };
        let rows: Vec<_> = group.par_iter().map(row).collect::<Result<_>>()?;
        for (index, &measure) in measures.iter().enumerate() {
            print!("{}", report::table(target, measure, index, &rows));
        }
    }
    Ok(())
}

/// The modules to measure. The modules of one target are next to each other.
fn selected_modules(options: &Options) -> Result<Vec<Module>> {
    let mut modules = corpus::modules();
    modules.retain(|module| module.variant == Variant::Oz && !module.program.is_edited());
    // The measures need `opt` and `llc`.
    modules.retain(|module| !module.llvm.is_clang_only());
    for name in &options.program {
        let is_known = modules.iter().any(|module| module.program.name == name);
        ensure!(is_known, "the corpus has no program `{name}` built with -Oz");
    }
    modules.retain(|module| {
        is_selected(&options.target, &module.target)
            && is_selected(&options.program, &module.program.name.to_owned())
            && !selected_measures(options, module.target).is_empty()
    });
    ensure!(!modules.is_empty(), "these options select nothing to measure");
    modules.sort_by_key(|module| module.target as u8);
    Ok(modules)
}

fn selected_measures(options: &Options, target: Target) -> Vec<Measure> {
    let all = Measure::value_variants().iter().copied();
    all.filter(|measure| measure.applies_to(target) && is_selected(&options.measure, measure))
        .collect()
}

fn is_selected<T: PartialEq>(only: &[T], item: &T) -> bool {
    only.is_empty() || only.contains(item)
}

fn measure_row(
    options: &Options,
    pareir: &Pareir,
    module: &Module,
    measures: &[Measure],
) -> Result<Row> {
    let input = Version::input(module)?;
    let exports = input.exports()?;
    let figures = |version: &Version<'_>| -> Result<Vec<u64>> {
        measures.iter().map(|&measure| version.measure(measure, &exports)).collect()
    };

    let scratch = project::scratch_dir()?;
    let arguments = match &options.passes {
        Some(pipeline) => vec!["-p", pipeline],
        None => vec!["-Oz"],
    };
    let ours = Version::after_pareir(module, pareir, &arguments, scratch.path())?;
    if let Some(lost) = exports.difference(&ours.exports()?).next() {
        bail!("pareir's output no longer exports `{lost}`");
    }

    let llvm = if options.no_llvm {
        Peer::LeftOut
    } else if let Some(version) = Version::after_llvm(module)? {
        Peer::Measured(figures(&version).context("after LLVM's pipeline")?)
    } else {
        Peer::WritesInvalidIr
    };
    let ours = figures(&ours).context("after pareir")?;
    Ok(Row { program: module.program.name, input: figures(&input)?, llvm, ours })
}
