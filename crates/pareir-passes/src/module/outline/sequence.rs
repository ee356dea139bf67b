//! Each function's tokens, with its symbols resolved so that they compare across the module.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use pareir_analysis::{
    Analyses, ControlFlow, Refusal, RegionCandidates, RegionInterface, RegionTables, TokenizedInst,
};
use pareir_ir::{AttrSet, Body, ConstKind, Context, Definition, GlobalId, Module};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::constants::{Constant, Strictness};
use super::identity::{Identities, Identity};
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
    derived: Arc<Derived>,
}

/// How a region meets the rest of its function, or why it may not be extracted.
type Verdict = Result<Arc<RegionInterface>, Refusal>;

/// What is worked out about a sequence on demand, and passed on to an equal one in the next run.
#[derive(Default)]
struct Derived {
    token_hashes: OnceLock<[Vec<u64>; Strictness::ALL.len()]>,
    tables: OnceLock<Box<RegionTables>>,
    interfaces: Mutex<FxHashMap<Range<usize>, Verdict>>,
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
    let symbols = Identities::new(cx, module);
    driver.parallel_map_owned(measured, |(id, measures)| {
        TokenSequence::new(cx, module, &symbols, id, measures, first_new)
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
        symbols: &Identities,
        id: GlobalId,
        measures: Arc<Measures>,
        first_new: Option<GlobalId>,
    ) -> Self {
        let definition = definition_of(module, id);
        let constants = measures.constants.list.iter();
        let identities =
            constants.map(|constant| symbols.of(cx, definition, constant.value)).collect();
        let mut sequence = Self {
            id,
            definition: definition.clone(),
            attributes: definition.body.signature(cx).function,
            measures,
            heritage_hash: FxBuildHasher.hash_one(Heritage::of(cx, &module.globals[id])),
            identities,
            starts: Vec::new(),
            derived: Arc::default(),
        };
        sequence.starts = match first_new {
            Some(first_new) if id < first_new => sequence.positions_before_new_calls(cx, first_new),
            _ => (0..sequence.candidates().insts.len() as u32).collect(),
        };
        sequence
    }

    /// Whether the search cannot tell the two apart. Measures are the result of a query, so an
    /// unchanged body has the very same ones.
    pub(super) fn reads_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.measures, &other.measures)
            && self.heritage_hash == other.heritage_hash
            && self.identities == other.identities
            && self.starts == other.starts
    }

    /// Takes over what was worked out about `earlier`, which it must [read as](Self::reads_as).
    pub(super) fn inherit_from(&mut self, earlier: &Self) {
        self.derived = earlier.derived.clone();
    }

    /// The positions within [`REACH`] before a use of a function from `first_new` on.
    fn positions_before_new_calls(&self, cx: &Context, first_new: GlobalId) -> Vec<u32> {
        let constants = &self.measures.constants;
        let is_new = |constant: &Constant| match cx[constant.value].kind {
            ConstKind::Slot(slot) => self.definition.bindings.global(slot) >= Some(first_new),
            _ => false,
        };
        let mut positions = Vec::new();
        let mut distance = usize::MAX;
        for position in (0..self.candidates().insts.len()).rev() {
            let is_call = constants.list[constants.at(position..position + 1)].iter().any(is_new);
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

    pub(super) fn interface(
        &self,
        module: &Module,
        driver: &dyn Driver,
        positions: Range<usize>,
    ) -> Verdict {
        let known = || self.derived.interfaces.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(interface) = known().get(&positions) {
            return interface.clone();
        }
        let cx = driver.context();
        let body = &self.definition.body;
        let tables = self.derived.tables.get_or_init(|| {
            let control_flow = &driver.summaries::<ControlFlow>(module, &[self.id])[0];
            Box::new(RegionTables::new(cx, body, control_flow))
        });
        let region = self.candidates().region(positions.clone());
        let interface = RegionInterface::new(cx, body, tables, &region).map(Arc::new);
        known().insert(positions, interface.clone());
        interface
    }

    /// The constant operands of the instructions at these positions.
    pub(super) fn identities(&self, positions: Range<usize>) -> &[Identity] {
        &self.identities[self.measures.constants.at(positions)]
    }

    /// A hash of each position's token and of the constants that matter.
    pub(super) fn token_hashes(&self, strictness: Strictness) -> &[u64] {
        let hash_all = || Strictness::ALL.map(|strictness| self.hash_tokens(strictness));
        &self.derived.token_hashes.get_or_init(hash_all)[strictness as usize]
    }

    fn hash_tokens(&self, strictness: Strictness) -> Vec<u64> {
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

impl Summary for ControlFlow {
    fn of(_: &Context, _: &Body, analyses: &dyn Analyses) -> Self {
        Self::of(analyses)
    }
}
