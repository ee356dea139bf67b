//! What the pass reports.

use pareir_ir::{Body, Inst, InstData, MdSlot};

use super::slices::Slices;
use crate::Remark;
use crate::utils::scalar::speculate::Obstacle;

/// Why an allocation stays as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Refusal {
    Escapes,
    UnknownSize,
    VariableIndex,
    OutOfBounds,
    StaysInMemory,
    Merged(Obstacle),
}

impl Refusal {
    fn remark(self, location: Option<MdSlot>) -> Remark {
        let (name, reason) = match self {
            Self::Escapes => ("Escapes", "the address escapes"),
            Self::UnknownSize => ("UnknownSize", "the allocation or an access has no known size"),
            Self::VariableIndex => ("VariableIndex", "a variable index may reach any of the bytes"),
            Self::OutOfBounds => ("OutOfBounds", "an access runs outside the allocation"),
            Self::StaysInMemory => (
                "StaysInMemory",
                "the bytes are volatile, copied in bulk, or read as types that do not convert",
            ),
            Self::Merged(obstacle) => ("Merged", obstacle.reason()),
        };
        Remark { passed: false, name, reason, location }
    }
}

pub(super) fn missed_remarks(body: &Body, found: &Slices) -> Vec<Remark> {
    let remark = |&(inst, refusal): &(Inst, Refusal)| refusal.remark(body.inst(inst).location);
    found.refused.iter().map(remark).collect()
}

pub(super) fn split_remark(allocation: &InstData) -> Remark {
    let reason = "split an allocation by the bytes that are used";
    Remark { passed: true, name: "Split", reason, location: allocation.location }
}
