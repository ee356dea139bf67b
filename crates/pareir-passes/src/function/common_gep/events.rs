//! What the pass reports.

use pareir_analysis::GepExclusion;
use pareir_ir::InstData;

use crate::{Remark, Report};

#[derive(Clone, Copy)]
pub(super) enum Change {
    Shared,
    Hoisted,
    Sunk,
    Joined,
    Separated,
    Rewritten,
    RemovedUnused,
    RemovedIdentity,
}

#[derive(Clone, Copy)]
pub(super) enum Refusal {
    Excluded(GepExclusion),
    OffMainPath,
    NoPreheader,
    NoPlaceBeforeLoop,
}

impl Change {
    pub(super) fn note(self, report: &mut Report, gep: &InstData) {
        let (counter, name, reason) = match self {
            Self::Shared => ("shared", "Shared", "several GEPs computed this address"),
            Self::Hoisted => ("hoisted", "Hoisted", "the address does not change in the loop"),
            Self::Sunk => ("sunk", "Sunk", "the address is needed less often than it was computed"),
            Self::Joined => ("joined", "Joined", "one GEP can do the work of a chain"),
            Self::Separated => {
                ("separated", "Separated", "the access can fold its constant offset")
            }
            Self::Rewritten => ("rewritten", "Rewritten", "a part of the GEP has moved or gone"),
            Self::RemovedUnused => ("removed", "Removed", "nothing uses the address"),
            Self::RemovedIdentity => ("removed", "Removed", "the GEP adds nothing to an address"),
        };
        report.count(counter, 1);
        report.remarks.push(Remark { passed: true, name, reason, location: gep.location });
    }
}

impl Refusal {
    pub(super) fn note(self, report: &mut Report, gep: &InstData) {
        use GepExclusion::*;
        let (name, reason) = match self {
            Self::Excluded(Vector) => ("LeftAlone", "the GEP yields a vector of addresses"),
            Self::Excluded(WideIndex) => ("LeftAlone", "offsets here have more than 64 bits"),
            Self::Excluded(NoPlaceAfterOperand) => {
                ("LeftAlone", "an operand comes from a callbr or from a catchswitch block")
            }
            Self::Excluded(MayTrap) => ("LeftAlone", "an operand is a constant that may trap"),
            Self::OffMainPath => ("NotHoisted", "some rounds of the loop do not need the address"),
            Self::NoPreheader => ("NotHoisted", "the loop has no preheader, and speculate is off"),
            Self::NoPlaceBeforeLoop => ("NotHoisted", "no block before the loop can take it"),
        };
        report.remarks.push(Remark { passed: false, name, reason, location: gep.location });
    }
}
