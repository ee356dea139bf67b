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
    /// The counters that are not zero.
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

impl Remark {
    /// A remark with no location, about something that a pass did.
    pub const fn passed(name: &'static str, reason: &'static str) -> Self {
        Self { passed: true, name, reason, location: None }
    }

    /// A remark with no location, about something that a pass could not do.
    pub const fn missed(name: &'static str, reason: &'static str) -> Self {
        Self { passed: false, name, reason, location: None }
    }
}

impl Report {
    pub fn absorb(&mut self, other: Self) {
        self.remarks.extend(other.remarks);
        for (name, amount) in other.counters {
            self.count(name, amount);
        }
    }

    pub fn count(&mut self, counter: &'static str, amount: u32) {
        match self.counters.iter_mut().find(|(name, _)| *name == counter) {
            Some((_, total)) => *total += amount,
            None if amount > 0 => self.counters.push((counter, amount)),
            None => {}
        }
    }
}
