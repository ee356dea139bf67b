//! What the pass reports.

use pareir_ir::InstData;

use super::survey::Survey;
use crate::utils::scalar::speculate::Obstacle;
use crate::{Remark, Report};

/// Why an allocation is left alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Refusal {
    Escapes,
    OtherType,
    RunTimeLength,
    PartialLifetime,
    TypedPointers,
}

/// Why one aggregate in an allocation is not split.
#[derive(Clone, Copy)]
pub(super) enum KeptWhole {
    VariableIndex,
    Joined,
    NotSimple,
    TooLarge,
    Scalable,
}

impl Refusal {
    fn reason(self) -> &'static str {
        match self {
            Self::Escapes => "a pointer into the allocation escapes",
            Self::OtherType => "a member is indexed or accessed as a type that it does not have",
            Self::RunTimeLength => "an array of run-time length is indexed",
            Self::PartialLifetime => "a lifetime marker may cover only a part of the allocation",
            Self::TypedPointers => "a structured GEP cannot name a member with typed pointers",
        }
    }
}

impl KeptWhole {
    fn reason(self) -> &'static str {
        match self {
            Self::VariableIndex => "an index into it is not a constant",
            Self::Joined => "its address goes through a phi or select",
            Self::NotSimple => "it has a volatile or atomic access",
            Self::TooLarge => "it is loaded or stored whole and has too many members",
            Self::Scalable => "it is a scalable vector",
        }
    }
}

pub(super) fn note(survey: &Survey, report: &mut Report) {
    let remark = |passed, name, reason, allocation| {
        let location = survey.body.inst(allocation).location;
        Remark { passed, name, reason, location }
    };
    for &(allocation, refusal) in &survey.refused {
        report.remarks.push(remark(false, "NotSplit", refusal.reason(), allocation));
    }
    for allocation in &survey.allocations {
        let kept = allocation.pieces.iter().filter_map(|&piece| survey.tree[piece].kept_whole);
        let kept = kept.map(|why| remark(false, "KeptWhole", why.reason(), allocation.inst));
        report.remarks.extend(kept);
        if allocation.is_split() {
            let reason = "each member in use has an allocation of its own";
            report.remarks.push(remark(true, "Split", reason, allocation.inst));
            report.count("split", 1);
            report.count("pieces", allocation.pieces.len() as u32);
        }
    }
}

pub(super) fn note_speculation(report: &mut Report, join: &InstData, obstacle: Option<Obstacle>) {
    let (passed, name, reason) = match obstacle {
        None => (true, "Speculated", "the loads can choose between values instead of addresses"),
        Some(obstacle) => (false, "NotSpeculated", obstacle.reason()),
    };
    report.count("speculated", passed.into());
    report.remarks.push(Remark { passed, name, reason, location: join.location });
}
