//! Compares a module with what `-Oz` makes of it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use indicatif::HumanCount;
use pareir::{Pipeline, Remark, Session, SourceLocation};
use rustc_hash::FxHashSet;

use super::depth::CallGraph;

pub(super) const ESTIMATES: &str =
    "All sizes are estimates, in bytes of code and unwind tables. Data is not counted.";

/// Names are demangled, and each list starts with what matters most.
pub(super) struct Report {
    pub(super) module: String,
    /// Those of the input.
    pub(super) functions: Vec<Function>,
    /// The functions that `-Oz` adds.
    pub(super) shared_bytes: u64,
    pub(super) regions: Vec<Region>,
    pub(super) misses: Vec<Miss>,
    /// The most frames of new functions that can stand between a caller and its old callee.
    added_frames: usize,
    /// The longest chain of calls, before and after.
    depths: [usize; 2],
}

pub(super) struct Function {
    pub(super) name: String,
    pub(super) before: u64,
    pub(super) after: u64,
}

pub(super) struct Region {
    /// The new function, and its size.
    pub(super) name: String,
    pub(super) bytes: u64,
    pub(super) saved: u64,
    pub(super) copies: Vec<Place>,
}

pub(super) struct Miss {
    pub(super) bytes: u64,
    pub(super) place: Place,
    pub(super) reason: String,
}

pub(super) struct Place {
    pub(super) function: String,
    /// `FILE:LINE`, if the module has debug information.
    pub(super) line: Option<String>,
}

impl Report {
    pub(super) fn new(session: &mut Session, module: &Path) -> Result<Self> {
        let (before, old_calls) = (sizes(session), CallGraph::of(session));
        session.optimize(&Pipeline::smallest())?;
        let (after, new_calls) = (sizes(session), CallGraph::of(session));
        let remarks = session.remarks();

        let mut functions = Vec::from_iter(before.iter().map(|(name, &before)| Function {
            name: demangle(name),
            before,
            after: after.get(name).copied().unwrap_or_default(),
        }));
        functions.sort_by_key(|function| Reverse(function.saved()));
        let is_new = |name: &str| !before.contains_key(name);
        Ok(Self {
            module: module.display().to_string(),
            functions,
            shared_bytes: after.iter().filter(|it| is_new(it.0)).map(|it| it.1).sum(),
            regions: regions(&remarks, &after),
            misses: misses(&remarks),
            added_frames: new_calls.longest_chain(is_new),
            depths: [old_calls, new_calls].map(|calls| calls.longest_chain(|_| true)),
        })
    }

    /// The whole module, as if it were one function.
    pub(super) fn total(&self) -> Function {
        Function {
            name: self.module.clone(),
            before: self.functions.iter().map(|it| it.before).sum(),
            after: self.functions.iter().map(|it| it.after).sum::<u64>() + self.shared_bytes,
        }
    }

    pub(super) fn headline(&self) -> String {
        let total = self.total();
        let (before, after) = (HumanCount(total.before), HumanCount(total.after));
        let percent = 100.0 * total.saved_share();
        format!("-Oz would take about {before} bytes to {after}, and save {percent:.1}%.")
    }

    pub(super) fn call_depth(&self) -> String {
        let ([before, after], added) = (self.depths, self.added_frames);
        format!(
            "Frames added to any one call: at most {added}. Frames in the longest chain of direct \
             calls: {before} before and {after} after, with each recursive cycle counted as one."
        )
    }
}

impl Function {
    pub(super) fn saved(&self) -> i64 {
        self.before.cast_signed() - self.after.cast_signed()
    }

    pub(super) fn saved_share(&self) -> f64 {
        self.saved() as f64 / self.before.max(1) as f64
    }
}

impl Place {
    fn of(remark: &Remark) -> Self {
        let line =
            |SourceLocation { file, line, .. }: &_| (*line > 0).then(|| format!("{file}:{line}"));
        Self { function: demangle(remark.function()), line: remark.location().and_then(line) }
    }
}

fn sizes(session: &Session) -> BTreeMap<String, u64> {
    session.functions().map(|it| (it.name().into_owned(), it.estimated_bytes())).collect()
}

fn regions(remarks: &[Remark], sizes: &BTreeMap<String, u64>) -> Vec<Region> {
    let mut regions = BTreeMap::new();
    for (name, remark) in remarks.iter().filter_map(|it| Some((it.callee()?, it))) {
        let region = regions.entry(name).or_insert_with(|| Region {
            name: name.to_owned(),
            bytes: sizes.get(name).copied().unwrap_or_default(),
            saved: 0,
            copies: Vec::new(),
        });
        region.saved += remark.estimated_bytes().unwrap_or_default();
        region.copies.push(Place::of(remark));
    }
    let mut regions = Vec::from_iter(regions.into_values());
    regions.sort_by_key(|region| Reverse(region.saved));
    regions
}

/// The largest for each function and reason: the others mostly overlap it.
fn misses(remarks: &[Remark]) -> Vec<Miss> {
    let missed = remarks.iter().filter(|remark| remark.is_missed());
    let mut missed = Vec::from_iter(missed.filter_map(|it| Some((it.estimated_bytes()?, it))));
    missed.sort_by_key(|&(bytes, _)| Reverse(bytes));
    let mut seen = FxHashSet::default();
    missed.retain(|(_, remark)| seen.insert((remark.function(), remark.reason())));
    let miss = |(bytes, remark): (u64, &Remark)| {
        let verb = if remark.pass() == "outline" { "outlined" } else { "merged" };
        Miss { bytes, place: Place::of(remark), reason: format!("not {verb}: {}", remark.reason()) }
    };
    missed.into_iter().map(miss).collect()
}

fn demangle(name: &str) -> String {
    // Rust's older names are valid C++ ones too, so it goes first.
    if let Ok(rust) = rustc_demangle::try_demangle(name) {
        return format!("{rust:#}");
    }
    // Without the prefix, a C function called `f` would pass for the type `float`.
    let cpp = name.starts_with("_Z").then(|| cpp_demangle::Symbol::new(name).ok()?.demangle().ok());
    cpp.flatten().unwrap_or_else(|| name.to_owned())
}
