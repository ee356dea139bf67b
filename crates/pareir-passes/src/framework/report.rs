//! What a pass hands back.

use pareir_ir::{Body, MdSlot};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// `None` if nothing changed.
    pub body: Option<Body>,
    pub report: Report,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Report {
    pub remarks: Vec<Remark>,
    /// Those that are not zero.
    pub counters: Vec<(&'static str, u32)>,
}

/// Something that a pass did, or could not do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Remark {
    pub passed: bool,
    pub name: &'static str,
    pub reason: &'static str,
    /// A slot of the pass's input body.
    pub location: Option<MdSlot>,
}

impl Report {
    pub fn absorb(&mut self, other: Self) {
        self.remarks.extend(other.remarks);
        other.counters.into_iter().for_each(|(name, amount)| self.count(name, amount));
    }

    pub fn count(&mut self, counter: &'static str, amount: u32) {
        match self.counters.iter_mut().find(|(name, _)| *name == counter) {
            Some((_, total)) => *total += amount,
            None if amount > 0 => self.counters.push((counter, amount)),
            None => {}
        }
    }
}
