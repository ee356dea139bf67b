//! What a module pass hands back.

use pareir_ir::{GlobalId, Label, Metadata, Module};

use super::{Remark, Report};

#[derive(Clone, Debug, Default)]
pub struct ModuleReport {
    pub remarks: Vec<ModuleRemark>,
    /// Only the counters of this report are used.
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

    /// The counters that are not zero.
    pub fn counters(&self) -> &[(&'static str, u32)] {
        &self.totals.counters
    }
}
