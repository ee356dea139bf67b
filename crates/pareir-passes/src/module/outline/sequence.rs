//! The functions' candidates, with their symbols resolved so that they compare across the module.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use pareir_analysis::{Analyses, ControlFlow, RegionCandidates, RegionTables, TokenizedInst};
use pareir_ir::{AttrSet, Body, Const, ConstKind, Context, Definition, Facts, GlobalId, Module};
use rustc_hash::FxBuildHasher;

use super::constants::Strictness;
use super::measures::Measures;
use crate::utils::extract::Heritage;
use crate::{Driver, Summary};

/// After the first round, a repeat is looked for from this many positions before a new call.
const REACH: usize = 32;

/// Where a candidate begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Site {
    pub(super) function: u32,
    pub(super) start: u32,
}

impl Site {
    pub(super) fn sequence(self, sequences: &[TokenSequence]) -> &TokenSequence {
        &sequences[self.function as usize]
    }

    pub(super) fn positions(self, length: usize) -> Range<usize> {
        self.start as usize..self.start as usize + length
    }

    pub(super) fn overlaps(self, other: Self, length: usize) -> bool {
        self.function == other.function && (self.start.abs_diff(other.start) as usize) < length
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    Symbol(GlobalId),
    /// An intrinsic that the module calls without declaring it.
    Undeclared(Facts),
    /// With symbols of the module in place of slots.
    Other(Const),
}

pub(super) struct TokenSequence {
    pub(super) id: GlobalId,
    pub(super) definition: Definition,
    pub(super) attributes: AttrSet,
    pub(super) measures: Arc<Measures>,
    /// A hash of its heritage, on which functions that share code agree.
    class: u64,
    /// One for each of the constants.
    identities: Vec<Identity>,
    /// The positions from which to look for repeats.
    pub(super) starts: Vec<u32>,
    tables: OnceLock<Box<RegionTables>>,
}

/// An earlier round has seen all that has nothing to do with the functions from `first_new` on.
pub(super) fn read(
    cx: &Context,
    module: &Module,
    driver: &dyn Driver,
    mut functions: Vec<GlobalId>,
    first_new: Option<GlobalId>,
) -> Vec<TokenSequence> {
    let definition = |id: GlobalId| module.globals[id].definition().expect("it has a body");
    functions.retain(|&id| {
        let mut used = definition(id).bindings.globals.values().iter().rev().flatten();
        first_new.is_none_or(|first| id >= first || used.any(|&it| it >= first))
    });
    let measures = driver.summaries::<Measures>(module, &functions);
    let parts = Vec::from_iter(functions.into_iter().zip(measures));
    driver.parallel_map(&parts, |&(id, ref measures)| {
        let (definition, constants) = (definition(id), measures.constants.list.iter());
        let mut sequence = TokenSequence {
            id,
            definition: definition.clone(),
            attributes: definition.body.signature(cx).function,
            measures: measures.clone(),
            class: FxBuildHasher.hash_one(Heritage::of(cx, &module.globals[id])),
            identities: constants.map(|it| identity(cx, definition, it.value)).collect(),
            starts: Vec::new(),
            tables: OnceLock::new(),
        };
        sequence.starts = sequence.starts(first_new.filter(|&first| id < first));
        sequence
    })
}

impl TokenSequence {
    fn starts(&self, first_new: Option<GlobalId>) -> Vec<u32> {
        let positions = 0..self.candidates().insts.len();
        let Some(first_new) = first_new else { return positions.map(|it| it as u32).collect() };
        let is_new = |it: &Identity| matches!(*it, Identity::Symbol(id) if id >= first_new);
        let mut distance = usize::MAX;
        let mut starts = Vec::from_iter(positions.rev().filter_map(|position| {
            let is_call = self.identities(position..position + 1).iter().any(is_new);
            distance = if is_call { 0 } else { distance.saturating_add(1) };
            (distance <= REACH).then_some(position as u32)
        }));
        starts.reverse();
        starts
    }

    pub(super) fn candidates(&self) -> &RegionCandidates {
        &self.measures.candidates
    }

    pub(super) fn tables(&self, module: &Module, driver: &dyn Driver) -> &RegionTables {
        self.tables.get_or_init(|| {
            let control_flow = &driver.summaries::<ControlFlow>(module, &[self.id])[0];
            Box::new(RegionTables::new(driver.context(), &self.definition.body, control_flow))
        })
    }

    /// The constant operands of the instructions at these positions.
    pub(super) fn identities(&self, positions: Range<usize>) -> &[Identity] {
        &self.identities[self.measures.constants.at(positions)]
    }

    /// A hash of each position's token and of the constants that matter.
    pub(super) fn token_hashes(&self, strictness: Strictness) -> Vec<u64> {
        let constants = &self.measures.constants;
        let spell = |(position, tokenized): (usize, &TokenizedInst)| {
            let mut hasher = FxBuildHasher.build_hasher();
            (tokenized.token, self.class).hash(&mut hasher);
            for index in constants.at(position..position + 1) {
                if constants.list[index].matters_from <= strictness {
                    self.identities[index].hash(&mut hasher);
                }
            }
            hasher.finish()
        };
        self.candidates().insts.iter().enumerate().map(spell).collect()
    }
}

fn identity(cx: &Context, Definition { body, bindings }: &Definition, constant: Const) -> Identity {
    if let ConstKind::Slot(slot) = cx[constant].kind {
        let undeclared = Identity::Undeclared(body.global_slots()[slot]);
        return bindings.global(slot).map_or(undeclared, Identity::Symbol);
    }
    Identity::Other(bindings.in_module(cx, constant))
}

impl Summary for ControlFlow {
    fn of(_: &Context, _: &Body, analyses: &dyn Analyses) -> Self {
        Self::of(analyses)
    }
}
