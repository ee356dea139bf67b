//! What `--report` writes. The types are its JSON, which stays readable by later releases.

mod diff;
mod kept;
mod owners;
mod regions;
mod symbols;

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use self::diff::{Change, Diff};
pub use self::owners::Owners;
pub use crate::image::Kind;
use crate::image::{Image, shipped_bytes};
use crate::{ProgramFacts, stack};

const VERSION: u32 = 1;

/// All sizes are bytes. Each list starts with what matters most.
#[derive(Debug, Serialize, Deserialize)]
pub struct Report {
    pub version: u32,
    pub program: String,
    /// Text and data of ELF, or else the size of the file.
    pub bytes: Sizes,
    pub sections: Vec<SectionRow>,
    /// The regions of the linker script's `MEMORY`.
    pub regions: Vec<Region>,
    /// In the order in which they ran. They add up to the difference in `bytes`.
    pub passes: Vec<PassRow>,
    pub groups: Vec<Group>,
    pub symbols: Vec<SymbolRow>,
    pub stack: BeforeAndAfter<Option<Stack>>,
    /// What the report lacks, and why.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BeforeAndAfter<Value, After = Value> {
    pub before: Value,
    pub after: After,
}

/// There is no size before if the program was not also built without pareir's passes.
pub type Sizes = BeforeAndAfter<Option<u64>, u64>;

#[derive(Debug, Serialize, Deserialize)]
pub struct SectionRow {
    pub name: String,
    pub kind: Kind,
    pub bytes: Sizes,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Region {
    pub name: String,
    pub capacity: u64,
    pub bytes: Sizes,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PassRow {
    pub name: String,
    pub saved: i64,
}

/// A crate, a source file or a library.
#[derive(Debug, Serialize, Deserialize)]
pub struct Group {
    pub name: String,
    pub code: Sizes,
    /// Constants, and variables that have a first value.
    pub data: Sizes,
    pub bss: Sizes,
}

/// All symbols of one group, name and kind.
#[derive(Debug, Serialize, Deserialize)]
pub struct SymbolRow {
    /// Demangled. What has no symbol gets a name in brackets.
    pub name: String,
    pub group: String,
    pub kind: Kind,
    pub bytes: Sizes,
    /// `None` if it is gone, or if the program has no relocations to tell by.
    pub kept_by: Option<KeptBy>,
}

/// The last link of a shortest path from a root.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeptBy {
    /// A position in [`Report::symbols`].
    Symbol(usize),
    /// Why the symbol is a root.
    Root(String),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Stack {
    /// The deepest entry point, with every handler on top of it.
    pub bytes: u64,
    pub is_complete: bool,
    pub entries: Vec<StackEntry>,
    pub gaps: Vec<Gap>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct StackEntry {
    pub function: String,
    pub kind: EntryKind,
    pub bytes: u64,
    pub is_complete: bool,
    /// Its steps add up to `bytes`.
    pub path: Vec<PathStep>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryKind {
    Entry,
    Export,
    Handler,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PathStep {
    pub function: String,
    pub bytes: u64,
    /// Whether the step before only may call it, through a pointer.
    pub is_indirect: bool,
}

/// A function that makes a bound incomplete.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Gap {
    pub reason: GapReason,
    pub function: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GapReason {
    IndirectCall,
    Recursion,
    DynamicAllocation,
    UnknownFrame,
}

/// One build of a program.
pub struct Build {
    /// As the user's command makes it.
    pub shipped: Vec<u8>,
    /// The same program with its symbols and its relocations.
    pub annotated: Image,
    /// What the linker printed for `--print-memory-usage`.
    pub memory_usage: String,
    pub facts: ProgramFacts,
}

impl Build {
    /// A program that pareir did not link, and knows only by its file.
    pub fn of_file(shipped: Vec<u8>) -> Result<Self> {
        let annotated = Image::read(&shipped)?;
        Ok(Self { shipped, annotated, memory_usage: String::new(), facts: ProgramFacts::default() })
    }
}

impl Report {
    pub fn new(
        program: &str,
        before: Option<&Build>,
        after: &Build,
        owners: &Owners,
    ) -> Result<Self> {
        let builds = BeforeAndAfter { before, after };
        let symbols = symbols::rows(builds, owners);
        let stack_of = |build: &Build| stack::bound(&build.annotated, &build.facts);
        let mut report = Self {
            version: VERSION,
            program: program.to_owned(),
            bytes: Sizes {
                before: before.map(|build| shipped_bytes(&build.shipped)).transpose()?,
                after: shipped_bytes(&after.shipped)?,
            },
            sections: sections(builds),
            regions: regions::rows(builds),
            passes: Vec::new(),
            groups: symbols::groups(&symbols),
            symbols,
            stack: BeforeAndAfter { before: before.and_then(stack_of), after: stack_of(after) },
            notes: Vec::new(),
        };
        if report.stack.after.is_none() {
            report.notes.push(
                "The stack is unknown: that takes symbols, and x86, Arm, RISC-V or wasm.".into(),
            );
        }
        Ok(report)
    }

    pub fn from_json(json: &[u8]) -> Result<Self> {
        let report: Self = serde_json::from_slice(json).context("it is no report of pareir's")?;
        ensure!(report.version <= VERSION, "a later pareir wrote it, in format {}", report.version);
        Ok(report)
    }

    /// The names on the way from a root to the symbol at `position`, and why the first is a root.
    pub fn why_kept(&self, position: usize) -> Option<(&str, Vec<&str>)> {
        let mut path = Vec::new();
        let mut symbol = self.symbols.get(position)?;
        while path.len() < self.symbols.len() {
            path.push(symbol.name.as_str());
            match symbol.kept_by.as_ref()? {
                KeptBy::Symbol(user) => symbol = self.symbols.get(*user)?,
                KeptBy::Root(reason) => return Some((reason, path.into_iter().rev().collect())),
            }
        }
        None
    }
}

impl Sizes {
    /// Negative if it grew.
    pub fn saved(self) -> Option<i64> {
        Some(self.before?.cast_signed() - self.after.cast_signed())
    }

    fn add(&mut self, other: Self) {
        self.before = other.before.map(|bytes| bytes + self.before.unwrap_or(0));
        self.after += other.after;
    }
}

impl PathStep {
    pub(crate) fn new(function: String, bytes: u64) -> Self {
        Self { function, bytes, is_indirect: false }
    }
}

type Builds<'a> = BeforeAndAfter<Option<&'a Build>, &'a Build>;

/// Adds up what `sizes_of` finds in each build, by key. The keys of the later build come first.
fn side_by_side<Key: std::hash::Hash + Eq>(
    builds: Builds<'_>,
    sizes_of: impl Fn(&Build) -> Vec<(Key, u64)>,
) -> IndexMap<Key, Sizes> {
    let nothing = Sizes { before: builds.before.map(|_| 0), after: 0 };
    let mut rows = IndexMap::new();
    for (key, bytes) in sizes_of(builds.after) {
        rows.entry(key).or_insert(nothing).after += bytes;
    }
    for (key, bytes) in builds.before.into_iter().flat_map(&sizes_of) {
        rows.entry(key).or_insert(nothing).add(Sizes { before: Some(bytes), after: 0 });
    }
    rows
}

fn sections(builds: Builds<'_>) -> Vec<SectionRow> {
    let rows = side_by_side(builds, |build| {
        // A raw image has no sections of its own.
        let shipped = Image::read(&build.shipped).ok();
        let sections = shipped.as_ref().unwrap_or(&build.annotated).sections.iter();
        sections.map(|section| ((section.name.clone(), section.kind), section.bytes)).collect()
    });
    rows.into_iter().map(|((name, kind), bytes)| SectionRow { name, kind, bytes }).collect()
}
