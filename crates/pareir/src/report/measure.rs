//! `-Oz --measure`: checks the cost model's choices against the bytes that a code generator emits.

use std::fmt;

use rustc_hash::FxHashMap;

use crate::{Error, Pipeline, Remark, Session};

/// What a code generator made of a module.
#[derive(Debug)]
pub struct Measurement {
    /// Code, data and unwind tables together.
    pub bytes: u64,
    /// The bytes of each function, where they are known.
    pub functions: FxHashMap<String, u64>,
}

/// The outcome of [`find_smallest`].
#[derive(Debug)]
pub struct Smallest {
    /// The pipeline whose result was smallest. It runs nothing if the input was.
    pub pipeline: Pipeline,
    bytes: u64,
    input_bytes: u64,
    /// The result of the pipeline as it was given.
    plain_bytes: u64,
}

/// A call that the outliner made.
struct OutlinedCall<'a> {
    caller: &'a str,
    callee: &'a str,
}

/// Tries the input, `pipeline`, and `pipeline` without outlining from some or all functions.
/// `measure` compiles the session's current module. Of equal results, the first one tried wins.
pub fn find_smallest<E: From<Error>>(
    session: &mut Session,
    pipeline: &Pipeline,
    measure: impl Fn(&Session) -> Result<Measurement, E>,
) -> Result<Smallest, E> {
    let mut tried = Vec::new();
    let mut attempt = |session: &mut Session, pipeline: Pipeline| -> Result<Measurement, E> {
        session.optimize(&pipeline)?;
        let measurement = measure(session)?;
        tried.push((measurement.bytes, pipeline));
        Ok(measurement)
    };

    let input = attempt(session, Pipeline::default())?;
    let outlined = attempt(session, pipeline.clone())?;
    let remarks = session.remarks();
    if remarks.iter().any(|remark| OutlinedCall::of(remark).is_some()) {
        let no_outlining = sparing(pipeline, session.functions().map(|function| function.name()));
        let unoutlined = attempt(session, no_outlining)?;
        for names in functions_to_spare(&remarks, &unoutlined, &outlined) {
            attempt(session, sparing(pipeline, names))?;
        }
    }
    let smallest = tried.into_iter().min_by_key(|&(bytes, _)| bytes);
    let (bytes, pipeline) = smallest.expect("the input was tried");
    Ok(Smallest { pipeline, bytes, input_bytes: input.bytes, plain_bytes: outlined.bytes })
}

/// Up to two sets of functions from which outlining did not pay. `remarks` are those of `outlined`.
pub(crate) fn functions_to_spare<'a>(
    remarks: &'a [Remark],
    unoutlined: &Measurement,
    outlined: &Measurement,
) -> Vec<Vec<&'a str>> {
    let calls = Vec::from_iter(remarks.iter().filter_map(OutlinedCall::of));
    if calls.is_empty() {
        return Vec::new();
    }
    // Sparing a function saves its share of the new functions only if the other callers give up
    // too. So the losers are tried both ways: with their shares left out, and counted.
    let shares = shares_of_new_functions(&calls, unoutlined, outlined);
    let no_shares = shares.keys().map(|&caller| (caller, 0)).collect();
    let mut sets =
        Vec::from([&no_shares, &shares].map(|shares| losers(shares, unoutlined, outlined)));
    sets.dedup();
    sets.retain(|names| !names.is_empty());
    sets
}

/// `pipeline`, but outlining nothing from the functions called `names`.
pub(crate) fn sparing(pipeline: &Pipeline, names: impl IntoIterator<Item: AsRef<str>>) -> Pipeline {
    let mut pipeline = pipeline.clone();
    for name in names {
        pipeline = pipeline.skip_outlining(name.as_ref());
    }
    pipeline
}

/// Divides the bytes of each new function, with its unwind tables, among the calls to it.
fn shares_of_new_functions<'a>(
    calls: &[OutlinedCall<'a>],
    unoutlined: &Measurement,
    outlined: &Measurement,
) -> FxHashMap<&'a str, u64> {
    let mut call_counts = FxHashMap::<&str, u64>::default();
    for call in calls {
        *call_counts.entry(call.callee).or_default() += 1;
    }
    let added_table_bytes =
        outlined.bytes_outside_functions().saturating_sub(unoutlined.bytes_outside_functions());
    let table_bytes = added_table_bytes / call_counts.len() as u64;

    // The calls go backwards, since a later round can outline from the functions of an earlier one.
    let mut shares = FxHashMap::<&str, u64>::default();
    for &OutlinedCall { caller, callee } in calls.iter().rev() {
        let own_bytes = outlined.functions.get(callee).unwrap_or(&0) + table_bytes;
        let inherited_bytes = shares.get(callee).copied().unwrap_or(0);
        *shares.entry(caller).or_default() += (own_bytes + inherited_bytes) / call_counts[callee];
    }
    shares
}

/// The callers that outlining shrank by no more than their share, sorted by name.
fn losers<'a>(
    shares: &FxHashMap<&'a str, u64>,
    unoutlined: &Measurement,
    outlined: &Measurement,
) -> Vec<&'a str> {
    let mut losers = Vec::new();
    for (&caller, share) in shares {
        if let Some(&before) = unoutlined.functions.get(caller)
            && let Some(&after) = outlined.functions.get(caller)
            && after + share >= before
        {
            losers.push(caller);
        }
    }
    losers.sort_unstable();
    losers
}

impl Measurement {
    fn bytes_outside_functions(&self) -> u64 {
        self.bytes.saturating_sub(self.functions.values().sum())
    }
}

impl<'a> OutlinedCall<'a> {
    fn of(remark: &'a Remark) -> Option<Self> {
        Some(Self { caller: remark.function(), callee: remark.callee()? })
    }
}

impl fmt::Display for Smallest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { bytes, input_bytes, plain_bytes, .. } = self;
        write!(f, "measured {bytes} bytes; the input has {input_bytes}, plain -Oz {plain_bytes}")
    }
}
