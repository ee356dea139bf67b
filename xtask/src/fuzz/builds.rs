//! Random builds: a program that builds and runs without pareir must do so with it, on every
//! target, with every clang and under any flags. This finds valid IR that a back end or a linker
//! cannot honour.

mod code;
mod configuration;
mod flags;
mod grammar;
mod judge;
mod link_judge;
mod machine;
mod program;
mod tally;
mod toolchain;

use std::ops::Range;
use std::slice;
use std::sync::Mutex;

use anyhow::{Result, ensure};
use fastrand::Rng;
use rayon::iter::{ParallelBridge, ParallelIterator};

use super::script::Script;
use crate::llvm::Llvm;
use crate::pareir::Pareir;
use crate::project;
use configuration::Configuration;
use judge::{Problem, Trial};
use tally::{Tally, Verdict};
use toolchain::{Commands, Toolchain};

/// Starting clang, the linker or an emulator costs as much as compiling a program, so this many
/// seeds in a row share a configuration and those processes. runtime.c has a slot for each.
const BATCH: u64 = 4;

/// With `no-cost` a pass does all that it holds to be legal, also what would not pay in so small
/// a program. A second `outline` works on the functions that the first one made.
const PIPELINES: &[&str] = &[
    "default<Oz>",
    "default<Oz>",
    "default<Oz>",
    "default<Oz>",
    "default<Oz>",
    "default<Oz>",
    "drop-unwind-tables,default<Oz>",
    "outline<no-cost>",
    "merge-functions<no-cost>",
    "merge-functions<no-cost>,outline<no-cost>",
    "outline<no-cost>,outline<no-cost>",
    "default<Oz>,outline<no-cost>",
];

/// Code is generated for each partition apart, and a caller must still agree with its callee.
const PARTITIONS: &[Option<&str>] = &[None, None, Some("--partitions=2"), Some("--partitions=5")];

/// The options that make a link compile several variants and keep one.
const SEARCHES: &[&[&str]] = &[
    &["--effort=max"],
    &["--effort=max"],
    &["--objective=compressed"],
    &["--effort=max", "--objective=compressed"],
];

/// Where pareir stands in a build.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Route {
    /// Between clang's optimizer and its code generator, as in `pareir cc`.
    Compile,
    /// In `pareir link`. `search_percent` of the draws get one of [`SEARCHES`].
    Link { search_percent: u8 },
}

/// A program, and what pareir is to do to it.
struct Draw {
    seed: u64,
    source: String,
    pareir_options: Vec<&'static str>,
}

impl Draw {
    fn new(seed: u64, configuration: &Configuration) -> Draw {
        let rng = &mut Rng::with_seed(seed);
        let pareir_options = match configuration.route {
            Route::Compile => vec!["-p", code::pick(rng, PIPELINES)],
            Route::Link { search_percent } => draw_link_options(search_percent, rng),
        };
        Draw { seed, source: program::generate(configuration, seed % BATCH, rng), pareir_options }
    }
}

/// Takes the same numbers whatever `search_percent` is, so that a seed keeps its program. It names
/// no pipeline, because only the default one changes conventions and the back end's options.
fn draw_link_options(search_percent: u8, rng: &mut Rng) -> Vec<&'static str> {
    let mut options = Vec::from_iter(code::pick(rng, PARTITIONS));
    let search = code::pick(rng, SEARCHES);
    if rng.u8(..100) < search_percent {
        options.extend(search);
    }
    options
}

/// Judges the draws of `seeds`, prints a table, and says whether all is well.
pub(super) fn run(pareir: &Pareir, route: Route, clangs: &[u8], seeds: Range<u64>) -> Result<bool> {
    let mut clangs = clangs.to_vec();
    if route != Route::Compile {
        // lld cannot read the bitcode of a later LLVM.
        clangs.retain(|version| *version <= Llvm::CURRENT.0);
        ensure!(!clangs.is_empty(), "--through-link needs clang {} or older", Llvm::CURRENT.0);
    }
    for version in &clangs {
        Llvm(*version).tool("clang")?;
    }
    let toolchain = Toolchain::default();
    let tally = Mutex::new(Tally::default());
    let batches = seeds.start / BATCH..seeds.end.div_ceil(BATCH);
    batches.par_bridge().try_for_each(|number| -> Result<()> {
        // The complement keeps these random numbers apart from those of the programs.
        let configuration = Configuration::draw(route, &clangs, &mut Rng::with_seed(!number));
        let commands = toolchain.commands(&configuration)?;
        let members = (number * BATCH..(number + 1) * BATCH).filter(|seed| seeds.contains(seed));
        let draws: Vec<_> = members.map(|seed| Draw::new(seed, &configuration)).collect();
        let batch = Batch { pareir, configuration: &configuration, commands: &commands };
        for (draw, verdict) in draws.iter().zip(batch.examine(&draws)?) {
            let mut tally = tally.lock().expect("no thread panics with the lock");
            tally.count(&configuration, draw, &verdict);
        }
        Ok(())
    })?;
    Ok(tally.into_inner()?.report(route))
}

struct Batch<'a> {
    pareir: &'a Pareir,
    configuration: &'a Configuration,
    commands: &'a Commands,
}

impl Batch<'_> {
    /// Judges the draws together, and each alone only if that fails.
    fn examine(&self, draws: &[Draw]) -> Result<Vec<Verdict>> {
        let Batch { pareir, configuration, commands } = *self;
        let mut trial = Trial { pareir, configuration, commands, draws, script: Script::new()? };
        let outcome = match configuration.route {
            Route::Compile => trial.judge(),
            Route::Link { .. } => link_judge::judge(&mut trial),
        };
        let problem = match outcome {
            Ok(fired) => return Ok(fired.into_iter().map(Verdict::Passed).collect()),
            Err(problem) => problem,
        };
        if draws.len() == 1 {
            return Ok(vec![self.report(&trial, &problem)?]);
        }
        let mut verdicts = Vec::new();
        for draw in draws {
            verdicts.extend(self.examine(slice::from_ref(draw))?);
        }
        let is_unexplained = verdicts.iter().all(|verdict| matches!(verdict, Verdict::Passed(_)));
        if is_unexplained {
            verdicts[0] = self.report(&trial, &problem)?;
        }
        Ok(verdicts)
    }

    /// Keeps the files of a trial that went wrong, and says where.
    fn report(&self, trial: &Trial<'_>, problem: &Problem) -> Result<Verdict> {
        let (label, error, verdict) = match problem {
            Problem::Fault(error) => ("FAIL", error, Verdict::Failed),
            Problem::Baseline(error) => ("note: without pareir,", error, Verdict::NoBaseline),
        };
        let first = trial.draws[0].seed;
        let kept = project::target_dir().join(format!("fuzz-failures/build-{first}"));
        let describe = |draw: &Draw| format!("pareir {}", draw.pareir_options.join(" "));
        let commands: Vec<_> = trial.draws.iter().map(describe).collect();
        let title = format!("{}, then {}", self.configuration, commands.join(" and "));
        trial.script.keep(&kept, &title)?;
        println!("{label} {}: {error:#}\n     {title}", kept.display());
        Ok(verdict)
    }
}
