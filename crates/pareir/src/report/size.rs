//! Compares a module with what `-Oz` makes of it.

mod depth;
mod doubt;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use pareir_ir::Architecture;
use rustc_hash::FxHashSet;

use self::depth::DirectCalls;
use crate::{Error, Pipeline, Remark, Session};
use pareir_origins::{crate_of, demangle};

/// The outliner takes what the cost model favours, errors and all, so each call of shared code
/// saves this much less than the model says. It was fitted on zlib and Lua.
const X86_64_CALL_EXCESS: u64 = 6;

/// What `-Oz` saves, and where. Sizes are estimates, names are demangled, and each list starts
/// with what matters most.
#[derive(Debug)]
pub struct SizeReport {
    /// The module's name.
    pub module: String,
    /// The functions of the input.
    pub functions: Vec<FunctionSize>,
    /// The size of the functions that `-Oz` adds.
    pub shared_bytes: u64,
    /// The code that was outlined.
    pub regions: Vec<RepeatedRegion>,
    /// The code that repeats, but stayed.
    pub misses: Vec<MissedChance>,
    /// The most frames of new functions that can stand between a caller and its old callee.
    pub added_frames: usize,
    /// The frames in the input's longest chain of direct calls.
    pub depth_before: usize,
    /// The frames in the output's longest chain of direct calls.
    pub depth_after: usize,
    /// Why the saving may be off by more than a quarter, if it may.
    pub doubt: Option<&'static str>,
}

/// What `-Oz` does to one function.
#[derive(Debug)]
pub struct FunctionSize {
    /// The function's name.
    pub name: String,
    /// Its crate or its source file, or else the module.
    pub group: String,
    /// Its bytes in the input.
    pub before: u64,
    /// Its bytes in the output; zero if it is gone.
    pub after: u64,
}

/// Code whose copies became calls to one new function.
#[derive(Debug)]
pub struct RepeatedRegion {
    /// The name of the new function.
    pub name: String,
    /// The size of the new function.
    pub bytes: u64,
    /// The bytes saved over all copies.
    pub saved: u64,
    /// Where the copies were.
    pub copies: Vec<SourcePlace>,
}

/// Code that a pass declined to outline or merge.
#[derive(Debug)]
pub struct MissedChance {
    /// The most that it could have saved.
    pub bytes: u64,
    /// Where the code is.
    pub place: SourcePlace,
    /// Why the pass declined.
    pub reason: String,
}

/// A place in the input.
#[derive(Debug)]
pub struct SourcePlace {
    /// The function's name.
    pub function: String,
    /// `FILE:LINE`, if the module has debug information.
    pub line: Option<String>,
}

impl SizeReport {
    /// Runs `-Oz` on the module that `session` has loaded, which the report calls `module`.
    pub fn new(session: &mut Session, module: String) -> Result<Self, Error> {
        let sizes_before = sizes(session);
        let calls_before = DirectCalls::of(session);
        let groups = groups(session, &module);
        session.optimize(&Pipeline::smallest())?;
        let mut sizes_after = sizes(session);
        let calls_after = DirectCalls::of(session);
        let remarks = session.remarks();

        let is_x86_64 = session.engine.cx[session.input.snapshot.module.target].triple.architecture
            == Architecture::X86_64;
        let call_excess = if is_x86_64 { X86_64_CALL_EXCESS } else { 0 };
        for remark in remarks.iter().filter(|remark| remark.callee().is_some()) {
            sizes_after
                .entry(remark.function().to_owned())
                .and_modify(|bytes| *bytes += call_excess);
        }

        let is_new = |name: &str| !sizes_before.contains_key(name);
        let new_functions = sizes_after.iter().filter(|(name, _)| is_new(name));
        let mut report = Self {
            module,
            functions: functions(&sizes_before, &sizes_after, groups),
            shared_bytes: new_functions.map(|(_, bytes)| bytes).sum(),
            regions: regions(&remarks, &sizes_after, call_excess),
            misses: misses(&remarks),
            added_frames: calls_after.longest_chain(is_new),
            depth_before: calls_before.longest_chain(|_| true),
            depth_after: calls_after.longest_chain(|_| true),
            doubt: None,
        };
        report.doubt =
            doubt::of(&session.engine.cx, &session.input.snapshot.module, &report.total());
        Ok(report)
    }

    /// The whole module, as if it were one function.
    pub fn total(&self) -> FunctionSize {
        let before = self.functions.iter().map(|function| function.before).sum();
        let kept: u64 = self.functions.iter().map(|function| function.after).sum();
        FunctionSize {
            name: self.module.clone(),
            group: String::new(),
            before,
            after: kept + self.shared_bytes,
        }
    }
}

impl FunctionSize {
    /// The bytes saved; negative if the function grew.
    pub fn saved(&self) -> i64 {
        self.before.cast_signed() - self.after.cast_signed()
    }

    /// The bytes saved, as a fraction of the size before.
    pub fn saved_share(&self) -> f64 {
        self.saved() as f64 / self.before.max(1) as f64
    }
}

impl SourcePlace {
    fn of(remark: &Remark) -> Self {
        // Line zero marks code that the compiler made up.
        let location = remark.location().filter(|location| location.line > 0);
        let line = location.map(|location| format!("{}:{}", location.file, location.line));
        Self { function: demangle(remark.function()), line }
    }
}

/// The bytes of each function, by its mangled name.
type Sizes = BTreeMap<String, u64>;

fn sizes(session: &Session) -> Sizes {
    let functions = session.functions();
    functions.map(|function| (function.name().into_owned(), function.estimated_bytes())).collect()
}

/// The group of each function, by its mangled name.
fn groups(session: &Session, module_name: &str) -> BTreeMap<String, String> {
    let cx = &session.engine.cx;
    let module = &session.input.snapshot.module;
    let groups = module.definitions().map(|(id, _)| {
        let global = &module.globals[id];
        let name = global.label.text(cx).into_owned();
        let file = || {
            Some(
                String::from_utf8_lossy(pareir_link::source_file(cx, module, global)?).into_owned(),
            )
        };
        let group = crate_of(&name).or_else(file).unwrap_or_else(|| module_name.to_owned());
        (name, group)
    });
    groups.collect()
}

fn functions(
    sizes_before: &Sizes,
    sizes_after: &Sizes,
    mut groups: BTreeMap<String, String>,
) -> Vec<FunctionSize> {
    let mut functions = Vec::from_iter(sizes_before.iter().map(|(name, &before)| FunctionSize {
        name: demangle(name),
        group: groups.remove(name).unwrap_or_default(),
        before,
        after: sizes_after.get(name).copied().unwrap_or_default(),
    }));
    functions.sort_by_key(|function| Reverse(function.saved()));
    functions
}

fn regions(remarks: &[Remark], sizes: &Sizes, call_excess: u64) -> Vec<RepeatedRegion> {
    let mut regions = BTreeMap::new();
    for remark in remarks {
        let Some(name) = remark.callee() else { continue };
        let region = regions.entry(name).or_insert_with(|| RepeatedRegion {
            name: name.to_owned(),
            bytes: sizes.get(name).copied().unwrap_or_default(),
            saved: 0,
            copies: Vec::new(),
        });
        region.saved += remark.estimated_bytes().unwrap_or_default().saturating_sub(call_excess);
        region.copies.push(SourcePlace::of(remark));
    }
    let mut regions = Vec::from_iter(regions.into_values());
    regions.sort_by_key(|region| Reverse(region.saved));
    regions
}

/// Keeps the largest miss for each function and reason, since the others mostly overlap it.
fn misses(remarks: &[Remark]) -> Vec<MissedChance> {
    let missed = remarks.iter().filter(|remark| remark.is_missed());
    let priced = missed.filter_map(|remark| Some((remark.estimated_bytes()?, remark)));
    let mut priced = Vec::from_iter(priced);
    priced.sort_by_key(|&(bytes, _)| Reverse(bytes));

    let mut seen = FxHashSet::default();
    let mut misses = Vec::new();
    for (bytes, remark) in priced {
        if seen.insert((remark.function(), remark.reason())) {
            let verb = if remark.pass() == "outline" { "outlined" } else { "merged" };
            let reason = format!("not {verb}: {}", remark.reason());
            misses.push(MissedChance { bytes, place: SourcePlace::of(remark), reason });
        }
    }
    misses
}
