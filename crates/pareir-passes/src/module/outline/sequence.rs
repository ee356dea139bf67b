//! Each function's tokens, with its symbols resolved so that they compare across the module.

use std::hash::{BuildHasher, Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use pareir_analysis::{
    Analyses, ControlFlow, Refusal, RegionCandidates, RegionInterface, RegionTables, TokenizedInst,
};
use pareir_ir::{Body, ConstKind, Context, Definition, GlobalId, GlobalSlot, Module, Table};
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
    pub(super) measures: Arc<Measures>,
    /// Its index in the last run, if the search cannot tell it from what it was then.
    pub(super) predecessor: Option<u32>,
    /// Stays the same from run to run for as long as the function does. The index sets it.
    pub(super) serial: u64,
    derived: Arc<Derived>,
}

/// How a region meets the rest of its function, or why it may not be extracted.
type Verdict = Result<Arc<RegionInterface>, Refusal>;

/// All that a sequence depends on beside its body, in terms that survive an edit elsewhere.
#[derive(PartialEq)]
struct Setting {
    /// Functions that share code agree on it. Its personality is in the next field.
    heritage: Heritage,
    personality: Option<Identity>,
    slots: Table<GlobalSlot, Identity>,
    /// The slots of the functions that the last round added. `None` if all code is to be searched.
    new_callees: Option<Vec<GlobalSlot>>,
}

/// What is worked out from a body and its setting, and passed on to an equal pair in the next run.
struct Derived {
    setting: Setting,
    /// One for each constant in the measures.
    identities: Vec<Identity>,
    starts: Vec<u32>,
    token_hashes: OnceLock<[Vec<u64>; Strictness::ALL.len()]>,
    tables: OnceLock<Box<RegionTables>>,
    interfaces: Mutex<FxHashMap<Range<usize>, Verdict>>,
}

/// Makes the sequences of one round.
pub(super) struct Reader<'a> {
    cx: &'a Context,
    module: &'a Module,
    symbols: Identities,
    first_new: Option<GlobalId>,
    earlier: &'a [TokenSequence],
    /// Measures are the result of a query, so an unchanged body has the very same ones.
    earlier_by_measures: FxHashMap<usize, u32>,
}

impl<'a> Reader<'a> {
    /// `earlier` are the sequences of this round in the last run.
    ///
    /// After the first round, `first_new` is the first function that the previous round added. The
    /// only code not searched yet is in such functions or near their calls.
    pub(super) fn new(
        cx: &'a Context,
        module: &'a Module,
        first_new: Option<GlobalId>,
        earlier: &'a [TokenSequence],
    ) -> Self {
        let addresses = earlier.iter().map(|sequence| Arc::as_ptr(&sequence.measures).addr());
        let earlier_by_measures = addresses.zip(0..).collect();
        let symbols = Identities::new(cx, module);
        Self { cx, module, symbols, first_new, earlier, earlier_by_measures }
    }

    /// The sequences of those `functions` that have code to search.
    pub(super) fn read(
        &self,
        driver: &dyn Driver,
        mut functions: Vec<GlobalId>,
    ) -> Vec<TokenSequence> {
        if let Some(first_new) = self.first_new {
            functions.retain(|&id| {
                let symbols = self.definition(id).bindings.globals.values();
                id >= first_new || symbols.iter().rev().flatten().any(|&symbol| symbol >= first_new)
            });
        }
        let measures = driver.summaries::<Measures>(self.module, &functions);
        let measured = Vec::from_iter(functions.into_iter().zip(measures));
        driver.parallel_map_owned(measured, |(id, measures)| self.sequence(id, measures))
    }

    pub(super) fn sequence(&self, id: GlobalId, measures: Arc<Measures>) -> TokenSequence {
        let setting = self.setting(id, &measures);
        let namesake = self.earlier_by_measures.get(&Arc::as_ptr(&measures).addr()).copied();
        let derived_of = |index: u32| &self.earlier[index as usize].derived;
        let predecessor = namesake.filter(|&index| derived_of(index).setting == setting);
        let derived = match predecessor {
            Some(index) => derived_of(index).clone(),
            None => Arc::new(Derived::new(self.cx, &measures, setting)),
        };
        let definition = self.definition(id).clone();
        TokenSequence { id, definition, measures, predecessor, serial: 0, derived }
    }

    fn setting(&self, id: GlobalId, measures: &Measures) -> Setting {
        let definition = self.definition(id);
        let mut heritage = Heritage::with_attributes(measures.inherited, &self.module.globals[id]);
        let personality = heritage.personality.take();
        let personality = personality.map(|constant| self.symbols.of_constant(self.cx, constant));
        let new_callees = self.first_new.filter(|&first_new| id < first_new).map(|first_new| {
            let bound = definition.bindings.globals.iter();
            bound.filter(|&(_, &symbol)| symbol >= Some(first_new)).map(|(slot, _)| slot).collect()
        });
        Setting { heritage, personality, slots: self.symbols.of_slots(definition), new_callees }
    }

    fn definition(&self, id: GlobalId) -> &'a Definition {
        self.module.globals[id].definition().expect("only definitions are searched")
    }
}

impl Derived {
    fn new(cx: &Context, measures: &Measures, setting: Setting) -> Self {
        let identify =
            |constant: &Constant| Identity::of_operand(cx, &setting.slots, constant.value);
        Self {
            identities: measures.constants.list.iter().map(identify).collect(),
            starts: match &setting.new_callees {
                Some(slots) => positions_before_uses(cx, measures, slots),
                None => (0..measures.candidates.insts.len() as u32).collect(),
            },
            setting,
            token_hashes: OnceLock::new(),
            tables: OnceLock::new(),
            interfaces: Mutex::default(),
        }
    }
}

/// The positions within [`REACH`] before a use of one of `slots`, which are in order.
fn positions_before_uses(cx: &Context, measures: &Measures, slots: &[GlobalSlot]) -> Vec<u32> {
    let constants = &measures.constants;
    let is_wanted = |constant: &Constant| match cx[constant.value].kind {
        ConstKind::Slot(slot) => slots.binary_search(&slot).is_ok(),
        _ => false,
    };
    let mut positions = Vec::new();
    let mut distance = usize::MAX;
    for position in (0..measures.candidates.insts.len()).rev() {
        let is_use = constants.list[constants.at(position..position + 1)].iter().any(is_wanted);
        distance = if is_use { 0 } else { distance.saturating_add(1) };
        if distance <= REACH {
            positions.push(position as u32);
        }
    }
    positions.reverse();
    positions
}

impl TokenSequence {
    /// The positions from which to look for repeats.
    pub(super) fn starts(&self) -> &[u32] {
        &self.derived.starts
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
        &self.derived.identities[self.measures.constants.at(positions)]
    }

    /// A hash of each position's token and of the constants that matter.
    pub(super) fn token_hashes(&self, strictness: Strictness) -> &[u64] {
        let hash_all = || Strictness::ALL.map(|strictness| self.hash_tokens(strictness));
        &self.derived.token_hashes.get_or_init(hash_all)[strictness as usize]
    }

    fn hash_tokens(&self, strictness: Strictness) -> Vec<u64> {
        let constants = &self.measures.constants;
        let Derived { setting, identities, .. } = &*self.derived;
        let heritage_hash = FxBuildHasher.hash_one((&setting.heritage, setting.personality));
        let hash = |(position, tokenized): (usize, &TokenizedInst)| {
            let mut hasher = FxBuildHasher.build_hasher();
            (tokenized.token, heritage_hash).hash(&mut hasher);
            for index in constants.at(position..position + 1) {
                if constants.list[index].matters_from <= strictness {
                    identities[index].hash(&mut hasher);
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
