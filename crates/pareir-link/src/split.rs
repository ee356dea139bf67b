//! Splits a program into partitions whose bytes depend on their content alone.
//!
//! | Step | Decides |
//! |---|---|
//! | [`uses`] | What each symbol refers to |
//! | [`ties`] | Which symbols an object file cannot part: the *clusters* |
//! | [`names`] | A name without a counter for each private constant |
//! | [`groups`] | Which clusters stay with their dominator: the *groups* |
//! | [`classes`] | Which clusters leave their group, to be compiled with other options |
//! | [`cuts`] | The partition of each group |
//! | [`copies`] | Which definitions a partition gets a copy of |
//! | [`units`], [`records`] | Where the metadata goes that belongs to no symbol |
//!
//! [`extract`] then builds any one partition from these decisions.

mod assembly;
mod classes;
mod copies;
mod cuts;
mod extract;
mod groups;
mod metadata;
mod names;
mod records;
mod rejoin;
mod sharing;
mod symbols;
#[cfg(test)]
mod tests;
mod ties;
pub(crate) mod units;
mod uses;
mod wasm;

use std::num::NonZeroUsize;

use pareir_ir::{ComdatKind, Context, GlobalId, Module, Name, Table};
use rustc_hash::FxHashMap;
use tracing::info_span;

use self::records::Records;
use self::sharing::Sharing;
use self::ties::Ties;
use self::units::Units;
use self::uses::Uses;
use crate::MergeError;

/// Ends the name by which other partitions reach a local symbol, in machine code.
pub const ALIAS_SUFFIX: &str = ".pareir";

/// What will be done to each partition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Optimize,
    GenerateCode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartitionCount {
    /// As many as keep each one small.
    Automatic,
    Exactly(NonZeroUsize),
}

pub struct Partitions<'cx> {
    cx: &'cx Context,
    program: Module,
    /// `None` if the program stays whole.
    layout: Option<Layout>,
}

/// All that was decided about a program.
struct Layout {
    purpose: Purpose,
    uses: Table<GlobalId, Uses>,
    ties: Ties,
    /// The partition that defines each symbol. Declarations have none, nor has what every user
    /// gets a copy of.
    homes: Table<GlobalId, Option<usize>>,
    partitions: Vec<Partition>,
    sharing: Sharing,
    comdats: FxHashMap<Name, ComdatKind>,
    units: Units,
    records: Records,
    processors: Vec<wasm::Processor>,
}

#[derive(Default)]
struct Partition {
    identity: u64,
    class: u8,
    /// In the program's order.
    definitions: Vec<GlobalId>,
    /// Definitions that are at home elsewhere or nowhere, in order of first use.
    copies: Vec<GlobalId>,
}

impl<'cx> Partitions<'cx> {
    pub fn new(
        cx: &'cx Context,
        mut program: Module,
        purpose: Purpose,
        count: PartitionCount,
    ) -> Self {
        let _span = info_span!("partition").entered();
        let stays_whole = count == PartitionCount::Exactly(NonZeroUsize::MIN);
        let layout = (!stays_whole).then(|| Layout::new(cx, &mut program, purpose, count, None));
        Self { cx, program, layout }
    }

    /// Like [`Self::new`], but no partition mixes `classes`, so `count` is that of each class.
    /// Symbols that cannot part have class 0 unless they agree.
    pub fn by_class(
        cx: &'cx Context,
        mut program: Module,
        purpose: Purpose,
        count: PartitionCount,
        classes: &Table<GlobalId, u8>,
    ) -> Self {
        let _span = info_span!("partition").entered();
        let layout = Layout::new(cx, &mut program, purpose, count, Some(classes));
        Self { cx, program, layout: Some(layout) }
    }

    /// Gives the aliases names that those of no other module have, so that the partitions of
    /// several modules can be linked together.
    pub fn with_unique_aliases(mut self) -> Self {
        if let Some(layout) = &mut self.layout {
            layout.sharing.make_suffix_unique(self.cx, &self.program);
        }
        self
    }

    pub fn count(&self) -> usize {
        self.layout.as_ref().map_or(1, |layout| layout.partitions.len())
    }

    /// Whether the partition defines nothing, and so needs no job. The first is never empty: it
    /// holds what a program has only once, such as module assembly.
    pub fn is_empty(&self, index: usize) -> bool {
        let defines_nothing = |layout: &Layout| layout.partitions[index].definitions.is_empty();
        index > 0 && self.layout.as_ref().is_some_and(defines_nothing)
    }

    /// Tells the partition from the others, and stays the same while its first symbol does.
    pub fn identity(&self, index: usize) -> u64 {
        self.layout.as_ref().map_or(0, |layout| layout.partitions[index].identity)
    }

    /// See [`Self::by_class`].
    pub fn class(&self, index: usize) -> u8 {
        self.layout.as_ref().map_or(0, |layout| layout.partitions[index].class)
    }

    /// The partition, to be encoded as bitcode. It shares its bodies with the program, whose facts
    /// they keep, and lists no named types; read the bitcode to get a module for any other use.
    ///
    /// Takes time in proportion to the partition alone.
    pub fn module(&self, index: usize) -> Module {
        match &self.layout {
            Some(layout) => extract::extract(self.cx, &self.program, layout, index),
            None => self.program.clone(),
        }
    }

    /// The aliases that end in [`ALIAS_SUFFIX`], which only tie the partitions together.
    pub fn aliases(&self) -> Vec<Name> {
        let Some(layout) = &self.layout else { return Vec::new() };
        layout.sharing.aliases(self.cx, &self.program)
    }

    /// `optimized` is what became of each partition that is not empty, in order.
    pub fn rejoin(self, mut optimized: Vec<Module>) -> Result<Module, MergeError> {
        let _span = info_span!("rejoin").entered();
        let indices = Vec::from_iter((0..self.count()).filter(|&index| !self.is_empty(index)));
        assert_eq!(indices.len(), optimized.len(), "each partition becomes one module");
        let Some(layout) = &self.layout else { return Ok(optimized.remove(0)) };
        assert_eq!(layout.purpose, Purpose::Optimize, "machine code is joined by a linker");
        rejoin::rejoin(self.cx, &self.program, layout, indices.into_iter().zip(optimized).collect())
    }
}

impl Layout {
    fn new(
        cx: &Context,
        program: &mut Module,
        purpose: Purpose,
        count: PartitionCount,
        classes: Option<&Table<GlobalId, u8>>,
    ) -> Self {
        let functions = Vec::from_iter(program.definitions().map(|(id, _)| id));
        program.bind_new_slots(cx, &functions);

        let mut uses = uses::survey(cx, program);
        let mut records = Records::new(cx, program, &mut uses);
        let mut ties = Ties::new(cx, program, &uses);
        if purpose == Purpose::GenerateCode {
            ties.tie_to_local_routine(cx, program);
        }
        let locations = names::panic_locations(cx, program, &ties);
        ties.tie_to_files(program, &uses, &locations);
        let has_home = copies::symbols_with_a_home(cx, program, purpose, &ties, &records);
        names::rename(cx, program, &uses, &ties, &locations, &has_home);

        let program = &*program;
        let mut groups = groups::find(cx, program, purpose, &uses, &ties, &locations, &has_home);
        if let Some(classes) = classes {
            groups = classes::separate(groups, classes, &uses, &ties);
        }
        let (homes, mut partitions) = cuts::assign(program, groups, count);
        copies::choose(cx, program, purpose, &uses, &ties, &homes, &mut partitions);
        records.distribute(&homes, partitions.len());
        Self {
            sharing: Sharing::new(cx, program, purpose, &uses, &ties, &homes, &partitions),
            comdats: program.comdats.iter().copied().collect(),
            units: Units::new(cx, program, purpose, &homes),
            processors: wasm::processors(cx, program, purpose),
            purpose,
            uses,
            ties,
            homes,
            partitions,
            records,
        }
    }
}
