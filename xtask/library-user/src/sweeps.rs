//! Asks about all functions, computed anew and from each kind of cache.

use anyhow::{Context, Result};
use pareir::view::Function;
use pareir::{Analysis, Cache, Query, Session, Storage};
use serde_json::{Value, json};

use crate::may_panic::MayPanic;
use crate::{RUNS, timed};

/// The symbols that a function mentions. It reads the names of private variables, which a body
/// leaves out.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Names;

impl Query for Names {
    type Answer = Vec<String>;

    fn compute(&self, function: &Function<'_>) -> Vec<String> {
        let operands = function.instructions().flat_map(|instruction| instruction.operands());
        operands.filter_map(|operand| Some(operand.symbol()?.into_owned())).collect()
    }

    fn storage(&self) -> Option<Storage<Self::Answer>> {
        Some(Storage::new("1"))
    }
}

struct NamesAnalysis(Vec<String>);

impl Analysis for NamesAnalysis {
    fn compute(function: &Function<'_>) -> Self {
        Self(Names.compute(function))
    }
}

pub(crate) fn measure(module: &[u8]) -> Result<Value> {
    let analysis = |session: &Session| {
        session.functions().map(|function| function.analysis::<NamesAnalysis>().0.len()).sum()
    };
    let names =
        |session: &Session| session.module().ask_each(&Names).map(|(_, names)| names.len()).sum();
    let panics = |session: &Session| {
        session.module().ask_each(&MayPanic).filter(|(_, way)| way.is_some()).count()
    };
    Ok(json!({
        "analysis": best_times(module, analysis)?[..3],
        "names": best_times(module, names)?,
        "may_panic": best_times(module, panics)?,
    }))
}

/// Anew, again, after the module is loaded again, from disk, and from disk after an edit.
fn best_times(module: &[u8], sweep: fn(&Session) -> usize) -> Result<[f64; 5]> {
    let mut best = [f64::INFINITY; 5];
    for _ in 0..RUNS {
        let folder = tempfile::tempdir()?;
        let start = |cache: Option<Cache>, module: &[u8]| {
            let mut session = Session::new();
            session.set_cache(cache);
            session.load("module", module).map(|()| session)
        };
        let time = |session: &Session| timed(|| std::hint::black_box(sweep(session))).1;

        let mut session = start(None, module)?;
        let anew = time(&session);
        let again = time(&session);
        session.load("module", module)?;
        let reloaded = time(&session);

        let cache = Some(Cache::new(folder.path()));
        time(&start(cache.clone(), module)?);
        let stored = time(&start(cache.clone(), module)?);
        let edited = time(&start(cache, &with_an_edit(module)?)?);
        for (best, seconds) in best.iter_mut().zip([anew, again, reloaded, stored, edited]) {
            *best = best.min(seconds);
        }
    }
    Ok(best)
}

fn with_an_edit(module: &[u8]) -> Result<Vec<u8>> {
    let (before, after) =
        str::from_utf8(module)?.split_once("\n  ret ").context("nothing returns")?;
    Ok(format!("{before}\n  fence seq_cst\n  ret {after}").into())
}
