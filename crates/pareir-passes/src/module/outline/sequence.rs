//! Each function's tokens, with its symbols resolved so that they compare across the module.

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
    /// An index into the round's token sequences.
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

/// A constant operand, in a form that is the same in every function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Identity {
    Symbol(GlobalId),
    /// An intrinsic that the module calls without declaring it.
    Undeclared(Facts),
    /// Any other constant, with symbols of the module in place of slots.
    Other(Const),
}

/// One function, as the search and the selection see it.
pub(super) struct TokenSequence {
    pub(super) id: GlobalId,
    pub(super) definition: Definition,
    pub(super) attributes: AttrSet,
    pub(super) measures: Arc<Measures>,
    /// A hash of the [`Heritage`], on which functions that share code agree.
    heritage_hash: u64,
    /// One for each constant in `measures`.
    identities: Vec<Identity>,
    /// The positions from which to look for repeats.
    pub(super) starts: Vec<u32>,
    tables: OnceLock<Box<RegionTables>>,
}

/// The sequences of `functions`. After the first round, `first_new` is the first function that the
/// previous round added, and the only code not searched yet is in such functions or near their calls.
pub(super) fn read(
    cx: &Context,
    module: &Module,
    driver: &dyn Driver,
    mut functions: Vec<GlobalId>,
    first_new: Option<GlobalId>,
) -> Vec<TokenSequence> {
    if let Some(first_new) = first_new {
        functions.retain(|&id| {
            let symbols = definition_of(module, id).bindings.globals.values();
            id >= first_new || symbols.iter().rev().flatten().any(|&symbol| symbol >= first_new)
        });
    }
    let measures = driver.summaries::<Measures>(module, &functions);
    let measured = Vec::from_iter(functions.into_iter().zip(measures));
    driver.parallel_map(&measured, |(id, measures)| {
        TokenSequence::new(cx, module, *id, measures.clone(), first_new)
    })
}

fn definition_of(module: &Module, id: GlobalId) -> &Definition {
    module.globals[id].definition().expect("only definitions are searched")
}

impl TokenSequence {
    /// `first_new` is as for [`read`].
    pub(super) fn new(
        cx: &Context,
        module: &Module,
        id: GlobalId,
        measures: Arc<Measures>,
        first_new: Option<GlobalId>,
    ) -> Self {
        let definition = definition_of(module, id);
        let constants = measures.constants.list.iter();
        let identities =
            constants.map(|constant| identity(cx, definition, constant.value)).collect();
        let mut sequence = Self {
            id,
            definition: definition.clone(),
            attributes: definition.body.signature(cx).function,
            measures,
            heritage_hash: FxBuildHasher.hash_one(Heritage::of(cx, &module.globals[id])),
            identities,
            starts: Vec::new(),
            tables: OnceLock::new(),
        };
        sequence.starts = match first_new {
            Some(first_new) if id < first_new => sequence.positions_before_new_calls(first_new),
            _ => (0..sequence.candidates().insts.len() as u32).collect(),
        };
        sequence
    }

    /// The positions within [`REACH`] before a use of a function from `first_new` on.
    fn positions_before_new_calls(&self, first_new: GlobalId) -> Vec<u32> {
        let is_new =
            |identity: &Identity| matches!(*identity, Identity::Symbol(id) if id >= first_new);
        let mut positions = Vec::new();
        let mut distance = usize::MAX;
        for position in (0..self.candidates().insts.len()).rev() {
            let is_call = self.identities(position..position + 1).iter().any(is_new);
            distance = if is_call { 0 } else { distance.saturating_add(1) };
            if distance <= REACH {
                positions.push(position as u32);
            }
        }
        positions.reverse();
        positions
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
        let hash = |(position, tokenized): (usize, &TokenizedInst)| {
            let mut hasher = FxBuildHasher.build_hasher();
            (tokenized.token, self.heritage_hash).hash(&mut hasher);
            for index in constants.at(position..position + 1) {
                if constants.list[index].matters_from <= strictness {
                    self.identities[index].hash(&mut hasher);
                }
            }
            hasher.finish()
        };
        self.candidates().insts.iter().enumerate().map(hash).collect()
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
