//! `-Oz --measure`: checks the cost model's choices against the bytes that `llc` emits.

mod llc;

use std::fmt;

use anyhow::Result;
use pareir::{Pipeline, Remark, Session};
use rustc_hash::FxHashMap;

use self::llc::{Llc, Object};

/// The pipeline whose result was smallest. It runs nothing if that was the input.
pub(crate) struct Smallest {
    pub(crate) pipeline: Pipeline,
    bytes: u64,
    input_bytes: u64,
    unmeasured_bytes: u64,
}

impl fmt::Display for Smallest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { bytes, input_bytes, unmeasured_bytes, .. } = self;
        write!(
            f,
            "measured {bytes} bytes; the input has {input_bytes}, plain -Oz {unmeasured_bytes}"
        )
    }
}

/// Tries the input, `pipeline`, and `pipeline` without outlining from some or all functions.
pub(crate) fn choose(
    session: &mut Session,
    pipeline: &Pipeline,
    llc: Option<&str>,
) -> Result<Smallest> {
    let llc = Llc::new(llc)?;
    let mut tried: Vec<(u64, Pipeline)> = Vec::new();
    let mut attempt = |session: &mut Session, pipeline: Pipeline| -> Result<Object> {
        session.optimize(&pipeline)?;
        let object = llc.compile(session)?;
        tried.push((object.bytes, pipeline));
        Ok(object)
    };
    let sparing =
        |names: &[&str]| names.iter().fold(pipeline.clone(), |it, name| it.skip_outlining(name));

    let input = attempt(session, Pipeline::default())?;
    let outlined = attempt(session, pipeline.clone())?;
    let mut calls = session.remarks();
    calls.retain(|remark| remark.callee().is_some());
    if !calls.is_empty() {
        let all = Vec::from_iter(session.functions().map(|it| it.name().into_owned()));
        let whole = attempt(session, sparing(&Vec::from_iter(all.iter().map(String::as_str))))?;
        let mut losers = Vec::from(losers(&calls, &whole, &outlined));
        losers.dedup();
        for names in losers.iter().filter(|names| !names.is_empty()) {
            attempt(session, sparing(names))?;
        }
    }
    let (bytes, pipeline) = tried.into_iter().min_by_key(|it| it.0).expect("the input was tried");
    Ok(Smallest { pipeline, bytes, input_bytes: input.bytes, unmeasured_bytes: outlined.bytes })
}

/// The functions that outlining did not shrink, and those that it did not shrink by their share of
/// the new functions. Sparing one saves that share only if its partners give up too.
fn losers<'a>(calls: &'a [Remark], whole: &Object, outlined: &Object) -> [Vec<&'a str>; 2] {
    let edges = || calls.iter().filter_map(|call| Some((call.function(), call.callee()?)));
    let mut caller_counts = FxHashMap::<&str, u64>::default();
    edges().for_each(|(_, callee)| *caller_counts.entry(callee).or_default() += 1);
    let tables = outlined.bytes_outside_functions().saturating_sub(whole.bytes_outside_functions());
    let table_bytes = tables / caller_counts.len() as u64;

    // Backwards, since a later round can outline from the functions of an earlier one.
    let mut shares = FxHashMap::<&str, u64>::default();
    for (caller, callee) in edges().rev() {
        let own = outlined.functions.get(callee).unwrap_or(&0) + table_bytes;
        let share = (own + shares.get(callee).unwrap_or(&0)) / caller_counts[callee];
        *shares.entry(caller).or_default() += share;
    }
    [0, 1].map(|weight| {
        let losers = shares.iter().filter_map(|(&name, share)| {
            let (before, after) = (whole.functions.get(name)?, outlined.functions.get(name)?);
            (after + weight * share >= *before).then_some(name)
        });
        let mut losers = Vec::from_iter(losers);
        losers.sort_unstable();
        losers
    })
}
