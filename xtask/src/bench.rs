//! `cargo xtask bench-large-module`: pareir's time and memory, beside `opt`'s on the same work.

mod frontend;
mod generator;
pub(crate) mod measure;
mod rebuild;
pub(crate) mod report;
mod session;
mod shapes;

use std::path::{Path, PathBuf};
use std::thread;

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use xshell::{Shell, cmd};

use self::measure::Cost;
use self::rebuild::RebuildTimes;
use self::session::{SessionBench, SessionTimes};
use crate::llvm::{HCOMMGEP, Llvm, SMALLEST};
use crate::pareir::{self, Pareir};
use crate::projects::catalog::PROJECTS;
use crate::projects::linked_module;
use crate::{compare, corpus, process, project};

struct Pipeline {
    ours: &'static str,
    /// The arguments that make `opt` do the same work.
    theirs: &'static [&'static str],
    /// What both read and write.
    format: Format,
    /// The generated modules that it runs on.
    growths: &'static [Growth],
    /// Whether an edit to one function can change what is done to the others.
    sees_whole_module: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Text,
    Bitcode,
}

impl Format {
    fn extension(self) -> &'static str {
        if self == Format::Text { "ll" } else { "bc" }
    }
}

impl Pipeline {
    fn title(&self) -> String {
        format!("{} as {}", self.ours, if self.format == Format::Text { "text" } else { "bitcode" })
    }
}

const VERIFY: Pipeline = Pipeline {
    ours: "verify",
    theirs: &["-passes=verify"],
    format: Format::Text,
    growths: &[FUNCTIONS, GEPS, NUMBERS],
    sees_whole_module: false,
};

const SCALAR: Pipeline = Pipeline {
    ours: "sroa,loop-idiom",
    theirs: &["-passes=sroa,loop(loop-idiom)"],
    growths: &[FUNCTIONS, BLOCKS, ALLOCAS, COPIES],
    ..VERIFY
};

const SIZE: Pipeline = Pipeline {
    ours: "default<Oz>",
    theirs: SMALLEST,
    format: Format::Bitcode,
    growths: &[FUNCTIONS, TWINS, REPEATS, PAIRS],
    sees_whole_module: true,
};

const PIPELINES: &[Pipeline] = &[
    VERIFY,
    Pipeline { format: Format::Bitcode, ..VERIFY },
    Pipeline { ours: "common-gep", theirs: HCOMMGEP, growths: &[FUNCTIONS, GEPS], ..VERIFY },
    SCALAR,
    SIZE,
];

/// A module that is generated at two sizes, to show how time grows.
struct Growth {
    unit: &'static str,
    /// Of the larger one.
    size: u32,
    write: generator::Generator,
}

const FUNCTIONS: Growth =
    Growth { unit: "functions", size: 100_000, write: generator::many_functions };
const GEPS: Growth = Growth { unit: "GEPs", size: 200_000, write: generator::one_large_function };
const BLOCKS: Growth = Growth { unit: "blocks", size: 100_000, write: frontend::many_blocks };
const ALLOCAS: Growth = Growth { unit: "allocas", size: 50_000, write: frontend::many_allocas };
const TWINS: Growth = Growth { unit: "twins", size: 10_000, write: generator::identical_functions };
const REPEATS: Growth =
    Growth { unit: "repeats", size: 100_000, write: generator::identical_instructions };
const NUMBERS: Growth =
    Growth { unit: "numbers", size: 3_000_000, write: shapes::table_of_numbers };
const COPIES: Growth = Growth { unit: "stores", size: 100_000, write: shapes::copies_of_one_local };
const PAIRS: Growth = Growth { unit: "pairs", size: 10_000, write: shapes::pairs_with_one_hash };

/// How much larger the larger module of each generated pair is.
const SCALE: u32 = 10;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Modules of the corpus; give no value for none
    #[arg(long, value_name = "MODULE", num_args = 0.., value_delimiter = ',')]
    #[arg(default_value = "zstd.Oz,sqlite.Oz,sqlite.fe,sqlite.O2-g,luau.fe,rust.Oz")]
    corpus: Vec<String>,
    /// Real projects, each as the module of its largest link; give no value for none
    #[arg(long, value_name = "PROJECT", num_args = 0.., value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(PROJECTS.iter().map(|project| project.name)))]
    #[arg(default_values = ["pcre2", "hexyl"])]
    projects: Vec<String>,
    /// Only the pipelines whose name, followed by `as text` or `as bitcode`, contains this;
    /// the table of rebuilds is called `rebuild`
    #[arg(long, value_name = "TEXT", default_value = "")]
    pipeline: String,
    /// The size of the generated modules, in percent of the usual
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..=1000))]
    percent: u32,
    /// For the generated modules
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Report the best of this many runs, or of fewer if they are long
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// Stop `opt` after this long
    #[arg(long, value_name = "SECONDS", default_value_t = 60)]
    time_limit: u32,
    #[command(flatten)]
    pareir: pareir::Options,
    /// Use this binary instead of building xtask/session-bench
    #[arg(long, value_name = "PATH")]
    session_bench: Option<PathBuf>,
}

struct Input {
    name: String,
    path: PathBuf,
    is_real: bool,
}

/// One module through one pipeline.
struct Figures {
    cold: Cost,
    session: SessionTimes,
    /// Only of a real module.
    rebuild: Option<RebuildTimes>,
    opt: Peer,
}

enum Peer {
    Finished(Cost),
    OutOfTime { seconds: u32 },
    NotInstalled,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let bench = Bench {
        options,
        pareir: Pareir::build(&options.pareir)?,
        session: SessionBench::build(options.session_bench.as_deref())?,
        opt: Llvm::CURRENT.tool("opt").inspect_err(report::without_llvm).ok(),
        threads: thread::available_parallelism()?.get(),
    };
    let real = if bench.opt.is_some() { real_inputs(options, &bench.pareir)? } else { Vec::new() };
    let scratch = project::scratch_dir()?;

    for pipeline in PIPELINES.iter().filter(|pipeline| pipeline.title().contains(&options.pipeline))
    {
        report::heading(pipeline);
        let measure = |input: &Input| -> Result<Figures> {
            let figures = (bench.measure(input, pipeline))
                .with_context(|| format!("{} on {}", pipeline.ours, input.name))?;
            report::row(&input.name, input.path.metadata()?.len(), bench.threads, &figures);
            Ok(figures)
        };
        for input in &real {
            measure(input)?;
        }
        let mut growth = Vec::new();
        for generated in pipeline.growths {
            let [small, large] = &generated.inputs(options, scratch.path())?;
            growth.push(report::growth(small, &measure(small)?, large, &measure(large)?));
        }
        println!("\n{}", growth.join("\n"));
    }
    if bench.opt.is_some() && rebuild::TITLE.contains(&options.pipeline) {
        rebuild::run(&bench)?;
    }
    println!("\nEvery output was valid, and the same on one thread and after an edit.");
    Ok(())
}

fn real_inputs(options: &Options, pareir: &Pareir) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for module in corpus::select(&options.corpus)? {
        inputs.push(Input { name: module.name(), path: module.build()?, is_real: true });
    }
    let is_selected = |name: &str| options.projects.iter().any(|selected| selected == name);
    for project in PROJECTS.iter().filter(|project| is_selected(project.name)) {
        let path = linked_module::build(project, pareir)?;
        inputs.push(Input { name: project.name.to_owned(), path, is_real: true });
    }
    Ok(inputs)
}

impl Growth {
    fn inputs(&self, options: &Options, dir: &Path) -> Result<[Input; 2]> {
        let input = |size: u32| -> Result<Input> {
            let path = dir.join(format!("{size}-{}.ll", self.unit));
            if !path.exists() {
                generator::write_file(&path, self.write, size, options.seed)?;
            }
            Ok(Input { name: format!("{size} {}", self.unit), path, is_real: false })
        };
        let size = self.size * options.percent / 100;
        Ok([input(size / SCALE)?, input(size)?])
    }
}

struct Bench<'a> {
    options: &'a Options,
    pareir: Pareir,
    session: SessionBench,
    opt: Option<PathBuf>,
    threads: usize,
}

impl Bench<'_> {
    fn measure(&self, module: &Input, pipeline: &Pipeline) -> Result<Figures> {
        let scratch = project::scratch_dir()?;
        let [input, serial, parallel, theirs, after] = ["in", "serial", "parallel", "opt", "after"]
            .map(|name| scratch.path().join(name).with_extension(pipeline.format.extension()));
        let input = self.in_format(&module.path, pipeline.format, input)?;
        self.pareir.opt(&input, &serial, &["-p", pipeline.ours, "-j", "1"])?;
        let cold = self.measure_pareir(&input, &parallel, pipeline)?;
        let opt = self.measure_opt(&input, &theirs, pipeline)?;
        compare::same_bytes(&serial, &parallel).context("the output depends on the threads")?;
        self.verify(&parallel)?;

        let edited = scratch.path().join("edited.ll");
        let runs = self.options.runs;
        let session = self.session.measure(&self.pareir, &module.path, &edited, pipeline, runs)?;
        let rebuild = module.is_real.then(|| {
            let after = self.in_format(&edited, pipeline.format, after)?;
            rebuild::measure(self, &input, &after, pipeline)
        });
        Ok(Figures { cold, session, rebuild: rebuild.transpose()?, opt })
    }

    /// `text` itself, or else `bitcode`, which is made from it.
    fn in_format(&self, text: &Path, format: Format, bitcode: PathBuf) -> Result<PathBuf> {
        match (format, &self.opt) {
            (Format::Text, _) => return Ok(text.to_owned()),
            (Format::Bitcode, Some(_)) => Llvm::CURRENT.assemble(text, &bitcode)?,
            (Format::Bitcode, None) => self.pareir.opt(text, &bitcode, &[])?,
        }
        Ok(bitcode)
    }

    fn measure_pareir(&self, input: &Path, output: &Path, pipeline: &Pipeline) -> Result<Cost> {
        let sh = Shell::new()?;
        let pareir = &self.pareir.binary;
        let passes = pipeline.ours;
        let command = cmd!(sh, "{pareir} opt {input} -p {passes} -o {output}");
        measure::best_of(self.options.runs, command)?.context("pareir was stopped")
    }

    fn measure_opt(&self, input: &Path, output: &Path, pipeline: &Pipeline) -> Result<Peer> {
        let Some(opt) = &self.opt else { return Ok(Peer::NotInstalled) };
        let sh = Shell::new()?;
        let seconds = self.options.time_limit;
        let command = process::with_time_limit(&sh, seconds, opt).args(pipeline.theirs);
        let command = command
            .args((pipeline.format == Format::Text).then_some("-S"))
            .arg(input)
            .arg("-o")
            .arg(output);
        let cost = measure::best_of(self.options.runs, command)?;
        Ok(cost.map_or(Peer::OutOfTime { seconds }, Peer::Finished))
    }

    fn verify(&self, module: &Path) -> Result<()> {
        if self.opt.is_some() {
            return Llvm::CURRENT.verify(module);
        }
        let sh = Shell::new()?;
        let pareir = &self.pareir.binary;
        process::run(cmd!(sh, "{pareir} verify {module}")).map(drop)
    }
}
