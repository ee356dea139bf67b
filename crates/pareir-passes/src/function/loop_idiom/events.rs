//! What the pass reports.

use pareir_ir::InstData;

use crate::{Remark, Report};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Routine {
    Memset,
    Memcpy,
    Memmove,
    AtomicMemcpy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Refusal {
    Volatile,
    Ordered,
    Nontemporal,
    NotPlainBytes,
    CopiesMore,
    AddressSpace,
    AtomicElement,
    InsideRoutine,
    NoBuiltin,
    TooLarge,
    MayNotFinish,
    NoPlaceBeforeLoop,
    NoTripCount,
    NotEveryRound,
    NotStrided,
    Gaps,
    VaryingByte,
    SourceNotInStep,
    DestinationTouched,
    SourceWritten,
    MayOverlap,
    ReadsBehindWrites,
    LoadHasOtherUsers,
    NotAvailable,
}

impl Routine {
    pub(super) fn note(self, report: &mut Report, write: &InstData) {
        let (counter, name, reason) = match self {
            Self::Memset => ("memset", "Memset", "the loop fills memory with one byte"),
            Self::Memcpy => ("memcpy", "Memcpy", "the loop copies memory"),
            Self::Memmove => ("memmove", "Memmove", "the loop copies memory, reading ahead"),
            Self::AtomicMemcpy => ("atomic-memcpy", "Memcpy", "the loop copies atomic elements"),
        };
        report.count(counter, 1);
        report.remarks.push(Remark { passed: true, name, reason, location: write.location });
    }
}

impl Refusal {
    pub(super) fn note(self, report: &mut Report, write: &InstData) {
        let reason = match self {
            Self::Volatile => "the access is volatile",
            Self::Ordered => "the access is atomic and ordered",
            Self::Nontemporal => "the access is nontemporal",
            Self::NotPlainBytes => "the type is not a fixed number of plain bytes",
            Self::CopiesMore => "a call would also copy padding or the tags of pointers",
            Self::AddressSpace => "the target may have no routine for the address space",
            Self::AtomicElement => "only a disjoint copy of small aligned elements can be atomic",
            Self::InsideRoutine => "the function is itself a routine that the call could reach",
            Self::NoBuiltin => "the function's attributes forbid the routine",
            Self::TooLarge => "the loop is too large to check",
            Self::MayNotFinish => "something in the loop may throw or never return",
            Self::NoPlaceBeforeLoop => "no block can be put before the loop",
            Self::NoTripCount => "the number of rounds is not known",
            Self::NotEveryRound => "the store does not run exactly once in every round",
            Self::NotStrided => "the address does not move by the same distance in each round",
            Self::Gaps => "the stores do not exactly fill the stride",
            Self::VaryingByte => "the byte may change from round to round",
            Self::SourceNotInStep => "the source does not move in step with the destination",
            Self::DestinationTouched => "something else in the loop may touch the destination",
            Self::SourceWritten => "something else in the loop may write the source",
            Self::MayOverlap => "the source and the destination may overlap",
            Self::ReadsBehindWrites => "the loop reads what earlier rounds wrote",
            Self::LoadHasOtherUsers => "the copy overlaps, and the loaded value has another user",
            Self::NotAvailable => "the address or the length cannot be computed before the loop",
        };
        let location = write.location;
        report.remarks.push(Remark { passed: false, name: "NotFormed", reason, location });
    }
}

pub(super) fn note_deleted(report: &mut Report, branch: &InstData) {
    report.count("deleted-loops", 1);
    let reason = "the loop has nothing left to do";
    report.remarks.push(Remark {
        passed: true,
        name: "Deleted",
        reason,
        location: branch.location,
    });
}
