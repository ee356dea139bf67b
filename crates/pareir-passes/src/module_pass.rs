//! Passes over a whole module. Each works in three steps: a summary of every function, one
//! decision, and a rewrite of the functions that the decision names.

mod driver;
mod serial;

use pareir_ir::*;

pub use self::driver::*;
pub use self::serial::SerialDriver;
use crate::*;

/// A pass over a module, with its options.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ModulePass {
    DropUnwindTables,
    FramePointers,
    GlobalDce,
    MergeConstants,
    MergeFunctions { cost: bool },
    Outline(Outline),
}

pub const MODULE_PASSES: &[&PassInfo<ModulePass>] = &[
    &drop_unwind_tables::INFO,
    &frame_pointers::INFO,
    &global_dce::INFO,
    &merge_constants::INFO,
    &merge_functions::INFO,
    &outline::INFO,
];

impl ModulePass {
    pub fn parse(name: &str, options: &[&str]) -> Result<Self, ParsePassError> {
        parse_pass(MODULE_PASSES, name, options)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::DropUnwindTables => drop_unwind_tables::INFO.name,
            Self::FramePointers => frame_pointers::INFO.name,
            Self::GlobalDce => global_dce::INFO.name,
            Self::MergeConstants => merge_constants::INFO.name,
            Self::MergeFunctions { .. } => merge_functions::INFO.name,
            Self::Outline(_) => outline::INFO.name,
        }
    }

    /// Every slot of every body must be bound, and is again afterwards.
    pub fn run(self, cx: &Context, module: &mut Module, driver: &mut dyn Driver) -> ModuleReport {
        match self {
            Self::DropUnwindTables => drop_unwind_tables::run(cx, module, driver),
            Self::FramePointers => frame_pointers::run(cx, module, driver),
            Self::GlobalDce => global_dce::run(cx, module, driver),
            Self::MergeConstants => merge_constants::run(cx, module, driver),
            Self::MergeFunctions { cost } => merge_functions::run(cost, cx, module, driver),
            Self::Outline(options) => outline::run(options, cx, module, driver),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct ModuleReport {
    pub remarks: Vec<ModuleRemark>,
    /// Its own remarks are not used.
    totals: Report,
}

/// A remark that outlives its symbol's body.
#[derive(Clone, Copy, Debug)]
pub struct ModuleRemark {
    pub symbol: Label,
    pub remark: Remark,
    pub location: Option<Metadata>,
    /// The function that now does the work.
    pub callee: Option<Label>,
    /// An estimate of what was saved, or of the most that could have been.
    pub bytes: Option<u32>,
}

impl ModuleRemark {
    /// The remark's location is a slot of the body that `symbol` has now.
    pub fn new(module: &Module, symbol: GlobalId, remark: Remark) -> Self {
        let global = &module.globals[symbol];
        let slot = remark.location.zip(global.definition());
        let location = slot.map(|(slot, definition)| definition.bindings.metadata[slot]);
        Self { symbol: global.label, remark, location, callee: None, bytes: None }
    }
}

impl ModuleReport {
    pub fn remark(
        &mut self,
        module: &Module,
        symbol: GlobalId,
        remark: Remark,
    ) -> &mut ModuleRemark {
        self.remarks.push_mut(ModuleRemark::new(module, symbol, remark))
    }

    pub fn count(&mut self, counter: &'static str, amount: u32) {
        self.totals.count(counter, amount);
    }

    /// Those that are not zero.
    pub fn counters(&self) -> &[(&'static str, u32)] {
        &self.totals.counters
    }
}
