//! Random links: a link command must have the same effect through pareir as without it.

mod command;
mod inputs;
mod judge;
mod pool;
mod program;
mod symbols;

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result};
use fastrand::Rng;
use rayon::iter::{ParallelBridge, ParallelIterator};

use self::command::LinkCommand;
use self::judge::{Agreement, Trial};
use self::pool::Pool;
use crate::pareir::Pareir;
use crate::project;

/// This many seeds in a row share a program, its objects and a cache.
const GROUP: u64 = 20;

/// Some commands are drawn to fail. If more than one in this many fails or does not run, the
/// generator or the tools are broken.
const ONE_FAILURE_IN: usize = 4;

/// So few links say nothing about that share.
const FEW_LINKS: usize = 30;

struct Outcome {
    features: Vec<&'static str>,
    /// `None` if pareir's link differs.
    agreement: Option<Agreement>,
}

/// Judges the links of `seeds`, prints a summary, and says whether all is well.
pub(super) fn run(pareir: &Pareir, seeds: Range<u64>) -> Result<bool> {
    let groups = seeds.start / GROUP..seeds.end.div_ceil(GROUP);
    let outcomes = groups.par_bridge().map(|group| {
        let pool = Pool::compile(group).with_context(|| format!("for seed {}", group * GROUP))?;
        let members = (group * GROUP..(group + 1) * GROUP).filter(|seed| seeds.contains(seed));
        members.map(|seed| examine(pareir, &pool, seed)).collect::<Result<Vec<_>>>()
    });
    let outcomes = outcomes.collect::<Result<Vec<_>>>()?;
    Ok(report(&outcomes.into_iter().flatten().collect::<Vec<_>>()))
}

fn examine(pareir: &Pareir, pool: &Pool, seed: u64) -> Result<Outcome> {
    let command = LinkCommand::draw(pool, &mut Rng::with_seed(seed));
    let mut trial = Trial::prepare(pool, &command)?;
    let agreement = match trial.judge(pareir) {
        Ok(agreement) => Some(agreement),
        Err(error) => {
            let kept = project::target_dir().join(format!("fuzz-failures/link-{seed}"));
            trial.script.keep(&kept, &command.features.join(", "))?;
            let selection =
                format!("fuzz --csmith 0 --generated 0 --builds 0 --links 1 --seed {seed}");
            let repeat = pareir.repeat_command(&selection);
            println!("FAIL {}: {error:#}\n     to repeat: {repeat}", kept.display());
            None
        }
    };
    Ok(Outcome { features: command.features, agreement })
}

fn report(outcomes: &[Outcome]) -> bool {
    let mut draws = BTreeMap::<_, usize>::new();
    for feature in outcomes.iter().flat_map(|outcome| &outcome.features) {
        *draws.entry(feature).or_default() += 1;
    }
    let draws: Vec<_> = draws.iter().map(|(feature, count)| format!("{feature} {count}")).collect();
    println!("drawn: {}", draws.join(", "));

    let count =
        |agreement| outcomes.iter().filter(|outcome| outcome.agreement == agreement).count();
    let total = outcomes.len();
    let refused = count(Some(Agreement::NeitherLinks));
    let broken = count(Some(Agreement::PlainDoesNotRun));
    let failures = count(None);
    println!(
        "{total} links: {} run alike, {refused} are refused alike, {broken} link but do not run \
         without pareir, {failures} differ",
        count(Some(Agreement::BothRun))
    );
    let proves_little = total >= FEW_LINKS && (refused + broken) * ONE_FAILURE_IN > total;
    if proves_little {
        println!("FAIL more than 1 in {ONE_FAILURE_IN} do not work even without pareir");
    }
    failures == 0 && !proves_little
}

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

fn one_in(rng: &mut Rng, count: usize) -> bool {
    rng.usize(..count) == 0
}
